#pragma once

#include "gpula/reductions.hpp"

namespace gpula {

inline constexpr int kLastNumberedQuantile = 9;
/// NumPy's further types. They take type 7's lower neighbour, its upper one, the nearer one, or the
/// point halfway.
inline constexpr int kLowerQuantile = 10, kHigherQuantile = 11, kNearestQuantile = 12,
                     kMidpointQuantile = 13;

/// Sample quantiles of Hyndman and Fan's `type`, from 1 to 9, over `options.axes`. Type 7 is the
/// default of NumPy and of R. The probabilities become the first axis of the result. They are
/// found by selection.
///
/// A slice with a missing value gives missing values unless `options.skip_missing`, and so does a
/// slice with nothing left. Types 1 and 3 pick elements and keep their type; the others are real.
/// With `Dialect::r`, a missing value that is not skipped is an error, a missing probability or an
/// empty slice gives NA, and interpolation is in doubles where the device has them.
Array quantiles(const Array& array, const std::vector<double>& probabilities, int type = 7,
                const ReduceOptions& options = {});

}  // namespace gpula
