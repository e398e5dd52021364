#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// A view that starts at `array`'s first element and may leave it, but not its storage.
Array as_strided(const Array& array, const Shape& shape, const Strides& strides);

/// The same bytes as another type. If the sizes differ the last axis, which must be contiguous,
/// grows or shrinks.
Array reinterpret_bytes(const Array& array, DType dtype);

}  // namespace gpula
