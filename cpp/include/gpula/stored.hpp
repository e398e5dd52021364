#pragma once

#include <string_view>

#include "gpula/array.hpp"

namespace gpula {

/// The number of bytes that `store` writes.
std::int64_t stored_size(const Array& array);
/// Writes the array in the versioned format behind `saveRDS` and `pickle`.
void store(const Array& array, void* bytes);
/// Likewise, with the elements in `order` rather than in the one nearest to the array's layout.
void store(const Array& array, void* bytes, Order order);

/// A stored array, checked but not yet on a device. `data` points into the stored bytes.
struct StoredArray {
  DType dtype;
  Shape shape;
  Order order;
  const void* data;
};

/// Needs no device. Damaged bytes, or those of a newer format, are a ValueError.
StoredArray open_stored(std::string_view bytes);

}  // namespace gpula
