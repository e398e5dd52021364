#pragma once

#include "gpula/array.hpp"

/// Functions that rearrange an array without touching its elements. All but `reshape` always
/// share memory with their argument.
namespace gpula {

/// `count` elements along `axis`, from `start` in steps of `step`.
Array slice(const Array& array, int axis, std::int64_t start, std::int64_t count,
            std::int64_t step = 1);
/// Fixes one axis at `index` (negative counts from the end) and drops it.
Array select(const Array& array, int axis, std::int64_t index);
Array permute_axes(const Array& array, const Axes& axes);
/// Reverses the order of the axes.
Array transpose(const Array& array);
Array swap_axes(const Array& array, int first, int second);
/// Swaps the last two axes.
inline Array matrix_transpose(const Array& matrices) { return swap_axes(matrices, -1, -2); }
Array move_axis(const Array& array, int from, int to);
Array flip(const Array& array, int axis);
/// Inserts an axis of length 1, which becomes `axis` of the result.
Array expand_axis(const Array& array, int axis);
/// The diagonal of the last two axes, `above` places above the main one.
Array diagonal(const Array& array, std::int64_t above = 0);

Shape broadcast_shapes(const Shape& a, const Shape& b, std::string_view operation = "broadcast");
Array broadcast_to(const Array& array, const Shape& shape);

/// The same elements, read in `order`, in a new shape; one extent may be -1. Empty if that
/// needs a copy.
std::optional<Array> reshape_view(const Array& array, Shape shape, Order order = Order::row_major);
/// A view where possible, else a copy.
Array reshape(const Array& array, const Shape& shape, Order order = Order::row_major);

/// The same bits as another type of the same size.
Array reinterpret(const Array& array, DType dtype);
/// One part of a complex array: 0 is the real part and 1 the imaginary.
Array complex_part(const Array& array, int part);

}  // namespace gpula
