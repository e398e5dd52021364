#pragma once

#include "gpula/reductions.hpp"

namespace gpula {

/// The running sum, prod, min or max along `axis`, the same from run to run. Result types follow
/// the dialect unless `dtype` is given. R's integer sums turn to NA, with a warning, on overflow.
Array scan(Reduction reduction, const Array& array, int axis,
           std::optional<DType> dtype = std::nullopt, Dialect dialect = Dialect::numpy);

}  // namespace gpula
