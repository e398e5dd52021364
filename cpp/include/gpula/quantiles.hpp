#pragma once

#include "gpula/reductions.hpp"

namespace gpula {

/// Sample quantiles of Hyndman and Fan's `type`, from 1 to 9, over `options.axes`. Type 7 is the
/// default of NumPy and of R. The probabilities become the first axis of the result.
///
/// A slice with a missing value gives missing values unless `options.skip_missing`, and so does a
/// slice with nothing left. Types 1 and 3 pick elements and keep their type; the others are real.
/// With `Dialect::r`, a missing value that is not skipped is an error, a missing probability or an
/// empty slice gives NA, and interpolation is in doubles where the device has them.
Array quantiles(const Array& array, const std::vector<double>& probabilities, int type = 7,
                const ReduceOptions& options = {});

}  // namespace gpula
