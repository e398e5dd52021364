#pragma once

#include "gpula/elementwise.hpp"

/// Indexing by arrays. Indices count from 0 and may be of any integer type.
namespace gpula {

enum class OutOfRange : std::uint8_t {
  /// NumPy: a negative index counts from the end, and any other bad one is an IndexError.
  raise,
  /// R: a negative, NA or too large index reads as NA, and is skipped when writing.
  missing,
  /// As `raise`, for a caller who knows that no index is bad. It saves a wait for the device.
  impossible,
};

/// Indexes the consecutive axes from `first_axis`, one for each of `indices`, which broadcast
/// together. Their common shape replaces those axes in the result, which is laid out in `order`.
Array gather(const Array& array, int first_axis, const std::vector<Array>& indices,
             OutOfRange policy = OutOfRange::raise, Order order = Order::row_major);

/// Writes `value`, broadcast and converted, to the elements that `gather` would read. Of repeated
/// indices the last, in row-major order, wins. Nothing is written if an index is refused.
void scatter(const Array& target, int first_axis, const std::vector<Array>& indices,
             const Operand& value, OutOfRange policy = OutOfRange::raise);

Array take_along_axis(const Array& array, const Array& indices, int axis);

/// The int64 positions, counted in `order`, of the elements that are neither zero nor R's
/// logical NA.
Array flat_nonzero(const Array& array, Order order = Order::row_major);
/// The same in row-major order, as one vector of coordinates for each axis.
std::vector<Array> nonzero(const Array& array);

/// `array[mask]` for a mask that has the shape of the axes from `first_axis`: those axes become
/// one, read in `order`.
Array masked_select(const Array& array, int first_axis, const Array& mask,
                    Order order = Order::row_major);
/// `target[mask] = value`, likewise.
void masked_assign(const Array& target, int first_axis, const Array& mask, const Operand& value,
                   Order order = Order::row_major);

/// Repeats each slice along `axis` as often as `counts`, one count or one for each slice, says.
Array repeat(const Array& array, const Operand& counts, int axis);

/// Sums the rows of a matrix by group, the same from run to run. `groups` gives each row a number
/// from 0; rows whose number is not below `group_count`, or is negative, are skipped.
Array sum_by_group(const Array& matrix, const Array& groups, std::int64_t group_count,
                   Dialect dialect = Dialect::numpy);

}  // namespace gpula
