#pragma once

#include "gpula/reductions.hpp"

namespace gpula {

/// As `reduce`, but a single float that is out of range is redone as a double where the device has
/// them, since R's summaries are doubles.
Array reduce_without_overflow(Reduction reduction, const Array& array,
                              const ReduceOptions& options = {});

/// As `variance`, but only the final value can overflow, as in base R's long doubles. It waits for
/// the plain result, and redoes one that is in doubt.
Array variance_without_overflow(const Array& array, double correction,
                                const ReduceOptions& options = {});

/// Exact divisors that move the largest magnitude along `axes`, which are kept, just far enough
/// from the ends of the type's range that sums of elements and their rounding errors fit, as
/// LAPACK's drivers do with lascl. They are 1 for ordinary data, and where it is not finite.
Array safe_scales(const Array& array, const Axes& axes);

}  // namespace gpula
