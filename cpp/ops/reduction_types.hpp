#pragma once

#include "gpula/reductions.hpp"

/// What reductions and scans share.
namespace gpula {

/// Such as "SUM".
const char* macro_name(Reduction reduction);
/// The type in which elements are combined.
DType accumulator_dtype(Reduction reduction, const Array& array, std::optional<DType> asked,
                        Dialect dialect);

}  // namespace gpula
