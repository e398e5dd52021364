#pragma once

#include "gpula/reductions.hpp"

/// What reductions and scans share.
namespace gpula {

/// Such as "SUM".
const char* macro_name(Reduction reduction);
/// The type in which elements are combined.
DType accumulator_dtype(Reduction reduction, const Array& array, std::optional<DType> asked,
                        Dialect dialect);

/// What a kernel keeps such a total in. Mesa 22.3 gets totals of one byte wrong, and wider ones
/// wrap to the same low bits.
DType running_dtype(Reduction reduction, DType accumulator);

}  // namespace gpula
