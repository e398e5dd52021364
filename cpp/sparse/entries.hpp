#pragma once

#include <climits>

#include "array/access.hpp"
#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"
#include "gpula/sparse.hpp"
#include "gpula/views.hpp"

/// What the code on sparse matrices shares.
namespace gpula {

/// Rows and entries, counted alike, in one group's share of a product.
inline constexpr std::int64_t kMergeTile = 1024;

/// The entries of a matrix, each keyed by its int64 position in row-major order.
struct Entries {
  Array keys;
  Array values;
};

Array rows_of_entries(const SparseMatrix& a);
Array keys_of_entries(const SparseMatrix& a);
/// Sorted, with the values of each key summed in their given order.
Entries merged(const Entries& entries, Dialect dialect);
Entries without_zeros(const Entries& entries);
/// From merged entries.
SparseMatrix compressed(const Shape& shape, const Entries& entries);

void require_conformable(const Shape& a, const Shape& b);
/// Refuses any other values, and converts integers.
SparseMatrix finite_real(std::string_view operation, const SparseMatrix& a);
/// The same for a matrix that must be square.
SparseMatrix checked_operator(std::string_view operation, const SparseMatrix& a);
/// 0 if there are no values.
double largest_magnitude(const Array& values);

inline Array plus(Operand a, Operand b) { return elementwise("add", {std::move(a), std::move(b)}); }
inline Array minus(Operand a, Operand b) {
  return elementwise("subtract", {std::move(a), std::move(b)});
}
inline Array times(Operand a, Operand b) {
  return elementwise("multiply", {std::move(a), std::move(b)});
}
inline Array divided(Operand a, Operand b) {
  return elementwise("divide", {std::move(a), std::move(b)});
}

/// Waits for nothing, unlike indexing that checks its positions.
inline Array take(const Array& vector, const Array& positions) {
  return gather(vector, 0, {positions}, OutOfRange::missing);
}

inline Array all_but_first(const Array& vector) { return slice(vector, 0, 1, vector.size() - 1); }
inline Array all_but_last(const Array& vector) { return slice(vector, 0, 0, vector.size() - 1); }

template <typename Index>
Array send_indices(const std::vector<Index>& indices, const Device& device) {
  static_assert(sizeof(Index) == 4);
  return upload(indices.data(), {static_cast<std::int64_t>(indices.size())}, DType::int32,
                Order::row_major, device);
}

}  // namespace gpula
