#pragma once

#include <climits>
#include <functional>

#include "array/access.hpp"
#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"
#include "gpula/sparse_structure.hpp"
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

Array keys_of_entries(const SparseMatrix& a);
/// Sorted, with the values of each key summed in their given order.
Entries merged(const Entries& entries, Dialect dialect);
Entries without_zeros(const Entries& entries);
/// From merged entries.
SparseMatrix compressed(const Shape& shape, const Entries& entries);

/// The values at int64 keys, with zeros where there is no entry.
Array values_at(const SparseMatrix& a, const Array& keys);
/// Calls `visit` on matrices of the same shape that share out the entries, in their order. Work
/// that needs several temporaries for each entry then takes little memory beside the matrix.
void for_each_portion(const SparseMatrix& a, const std::function<void(const SparseMatrix&)>& visit);
inline SparseMatrix magnitudes_of(const SparseMatrix& a) {
  return a.with_values(elementwise("abs", {a.values()}));
}
/// `a` itself if it has that type, so that it keeps its transpose and tiles.
SparseMatrix in_dtype(const SparseMatrix& a, DType dtype);
SparseMatrix adjoint_of(const SparseMatrix& a);

void require_conformable(const Shape& a, const Shape& b);
void require_square_shape(std::string_view operation, const Shape& shape);
/// Refuses any other values, and converts integers.
SparseMatrix finite_floating(std::string_view operation, const SparseMatrix& a);
/// The same for a matrix that must be square.
SparseMatrix checked_square(std::string_view operation, const SparseMatrix& a);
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

inline Array absolute(const Array& a) { return elementwise("abs", {a}); }
inline bool holds_complex(const Array& a) { return kind_of(a.dtype()) == Kind::complex; }
inline Array conjugate_of(const Array& a) {
  return holds_complex(a) ? elementwise("conj", {a}) : a;
}
inline bool holds_any(const Array& a) { return item(reduce(Reduction::any, a)).integer() != 0; }

/// Waits for nothing, unlike indexing that checks its positions.
inline Array take(const Array& vector, const Array& positions) {
  return gather(vector, 0, {positions}, OutOfRange::missing);
}

inline Array all_but_first(const Array& vector) { return slice(vector, 0, 1, vector.size() - 1); }
inline Array all_but_last(const Array& vector) { return slice(vector, 0, 0, vector.size() - 1); }

inline Array row_lengths(const SparseMatrix& a) {
  return minus(all_but_first(a.starts()), all_but_last(a.starts()));
}

template <typename Index>
Array send_indices(const std::vector<Index>& indices, const Device& device) {
  static_assert(sizeof(Index) == 4);
  return upload(indices.data(), {static_cast<std::int64_t>(indices.size())}, DType::int32,
                Order::row_major, device);
}

}  // namespace gpula
