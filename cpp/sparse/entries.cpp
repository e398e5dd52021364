#include "sparse/entries.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"

namespace gpula {

Array rows_of_entries(const SparseMatrix& a) {
  const Array places = astype(iota(a.entries(), a.device()), DType::int32);
  return search_sorted(all_but_first(a.starts()), places, true);
}

Array keys_of_entries(const SparseMatrix& a) {
  return plus(times(rows_of_entries(a), a.extent(1)), a.columns());
}

Entries merged(const Entries& entries, Dialect dialect) {
  const std::int64_t count = entries.keys.size();
  if (count < 2) return entries;
  require_indexable({0, 0}, count);
  const Device& device = entries.keys.device();
  const Array order = argsort(entries.keys, 0);
  const Array keys = take(entries.keys, order);
  const Array is_boundary = full({count + 1}, true, DType::boolean, device);
  assign(slice(is_boundary, 0, 1, count - 1),
         elementwise("not_equal", {all_but_first(keys), all_but_last(keys)}));
  const Array boundaries = flat_nonzero(is_boundary);
  if (boundaries.size() > count) return {keys, take(entries.values, order)};

  // Row i of this matrix picks out the values of the i-th key.
  const SparseMatrix runs({boundaries.size() - 1, count}, astype(boundaries, DType::int32),
                          astype(order, DType::int32),
                          full({count}, 1, entries.values.dtype(), device));
  return {take(keys, all_but_last(boundaries)), matmul(runs, entries.values, dialect)};
}

Entries without_zeros(const Entries& entries) {
  const Array kept = flat_nonzero(entries.values);
  return {take(entries.keys, kept), take(entries.values, kept)};
}

SparseMatrix compressed(const Shape& shape, const Entries& entries) {
  require_indexable(shape, entries.keys.size());
  const std::int64_t width = std::max<std::int64_t>(shape[1], 1);
  const Array starts =
      search_sorted(entries.keys, times(iota(shape[0] + 1, entries.keys.device()), width));
  return {shape, astype(starts, DType::int32),
          astype(elementwise("remainder", {entries.keys, width}), DType::int32), entries.values};
}

void require_indexable(const Shape& shape, std::int64_t entries) {
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) {
    throw ValueError(
        text("a sparse matrix has two sides, neither negative, not ", describe(shape)));
  }
  // A tile's worth of room keeps the kernels' sums of indices in range.
  constexpr std::int64_t kMost = INT_MAX - kMergeTile;
  if (std::max(shape[0], shape[1]) > kMost) {
    throw ValueError(text("a sparse matrix of ", describe(shape), " has a side over ", kMost,
                          ", the most that its 32-bit indices count. Work on it in parts."));
  }
  if (entries > kMost) {
    throw ValueError(text("a sparse matrix of ", entries, " entries has over ", kMost,
                          ", the most that its 32-bit indices count. Work on it in parts."));
  }
}

Array values_at(const SparseMatrix& a, const Array& keys) {
  if (a.entries() == 0) return full(keys.shape(), 0, a.dtype(), a.device());
  const Array own = keys_of_entries(a);
  const Array places = search_sorted(own, keys);
  return elementwise("where", {elementwise("equal", {take(own, places), keys}),
                               take(a.values(), places), Scalar(0).to(a.dtype())});
}

void for_each_portion(const SparseMatrix& a,
                      const std::function<void(const SparseMatrix&)>& visit) {
  const std::int64_t size =
      std::max({std::int64_t{1} << 20, a.entries() / 16 + 1, a.extent(0), a.extent(1)});
  if (a.entries() <= size) return visit(a);
  for (std::int64_t first = 0; first < a.entries(); first += size) {
    const std::int64_t count = std::min(size, a.entries() - first);
    const Array starts =
        elementwise("minimum", {elementwise("maximum", {minus(a.starts(), first), 0}), count});
    visit({a.shape(), starts, slice(a.columns(), 0, first, count),
           slice(a.values(), 0, first, count)});
  }
}

SparseMatrix in_dtype(const SparseMatrix& a, DType dtype) {
  return dtype == a.dtype() ? a : a.with_values(astype(a.values(), dtype));
}

SparseMatrix adjoint_of(const SparseMatrix& a) {
  const SparseMatrix turned = a.transposed();
  return holds_complex(a.values()) ? turned.with_values(conjugate_of(turned.values())) : turned;
}

void require_square_shape(std::string_view operation, const Shape& shape) {
  if (shape[0] == shape[1]) return;
  throw ValueError(text(operation, ": the matrix must be square, not ", describe(shape)));
}

SparseMatrix finite_floating(std::string_view operation, const SparseMatrix& a) {
  require_finite(operation, a.values());
  return in_dtype(a, factor_dtype(a.values()));
}

SparseMatrix checked_square(std::string_view operation, const SparseMatrix& a) {
  require_square_shape(operation, a.shape());
  return finite_floating(operation, a);
}

double largest_magnitude(const Array& values) {
  return values.size() == 0 ? 0 : item(reduce(Reduction::max, elementwise("abs", {values}))).real();
}

}  // namespace gpula
