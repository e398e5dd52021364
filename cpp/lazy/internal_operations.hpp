#pragma once

#include "device/warning_flags.hpp"
#include "gpula/elementwise.hpp"

/// Element-wise work that only the core asks for.
namespace gpula {

/// `array` itself if it has that type, where `astype` always makes a new array.
Array ensure_dtype(const Array& array, DType dtype);

/// The scalar in that type, unless it is a literal integer that does not fit.
Scalar checked_scalar(std::string_view operation, const Scalar& scalar, DType dtype);

/// The elements of `table`'s memory at int64 `addresses`, and `otherwise` where those are negative.
Array look_up(const Array& table, const Array& addresses, const Scalar& otherwise, Order order);

/// The random numbers of a row of `Typing::draw`, at dense `indices` of a seed's stream.
Array drawn(std::string_view distribution, const Array& indices, std::uint64_t seed,
            std::uint64_t first_block, const std::vector<Operand>& parameters, DType dtype,
            Dialect dialect);

/// Gives R's warning if the boolean of one element is true, without waiting to learn that.
void warn_if(const Array& condition, Warning warning);

}  // namespace gpula
