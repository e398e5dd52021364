#pragma once

#include "device/warning_flags.hpp"
#include "gpula/array.hpp"

/// Element-wise work that only the core asks for.
namespace gpula {

/// `array` itself if it has that type, where `astype` always makes a new array.
Array ensure_dtype(const Array& array, DType dtype);

/// The elements of `table`'s memory at int64 `addresses`, and `otherwise` where those are negative.
Array look_up(const Array& table, const Array& addresses, const Scalar& otherwise, Order order);

/// Gives R's warning if the boolean of one element is true, without waiting to learn that.
void warn_if(const Array& condition, Warning warning);

}  // namespace gpula
