#pragma once

#include "gpula/sparse.hpp"

/// Taking sparse matrices apart and putting them together. Positions are integer arrays that count
/// from 0, or from the end if negative. Any other is an `IndexError`.
namespace gpula {

/// As int64.
Array rows_of_entries(const SparseMatrix& a);
/// The entries for which `keep`, a vector with one element for each, is not zero.
SparseMatrix filtered(const SparseMatrix& a, const Array& keep);
/// The entries from `lowest` to `highest` places above the diagonal.
SparseMatrix band(const SparseMatrix& a, std::int64_t lowest, std::int64_t highest);
SparseMatrix slice_rows(const SparseMatrix& a, std::int64_t start, std::int64_t count);
/// The rows or columns at a vector of positions, which may repeat.
SparseMatrix take_along(const SparseMatrix& a, int axis, const Array& positions);
/// Dense, in the shape to which `rows` and `columns` broadcast.
Array elements_at(const SparseMatrix& a, const Array& rows, const Array& columns);

// Of repeated positions the last wins, and zeros are not stored.

/// A copy in which those elements are `values`, broadcast and converted.
SparseMatrix with_elements(const SparseMatrix& a, const Array& rows, const Array& columns,
                           const Array& values);
/// A copy that holds `block` where vectors of rows and columns cross.
SparseMatrix with_block(const SparseMatrix& a, const Array& rows, const Array& columns,
                        const SparseMatrix& block);

/// Each of `diagonals` is as long as the diagonal at its offset, or has one element.
SparseMatrix from_diagonals(const Shape& shape, const std::vector<Array>& diagonals,
                            const std::vector<std::int64_t>& offsets);
SparseMatrix concatenate(const std::vector<SparseMatrix>& parts, int axis);
SparseMatrix block_diagonal(const std::vector<SparseMatrix>& parts);
SparseMatrix kronecker(const SparseMatrix& a, const SparseMatrix& b,
                       Dialect dialect = Dialect::numpy);
SparseMatrix reshape(const SparseMatrix& a, const Shape& shape, Order order = Order::row_major);

struct Extremes {
  Array values;
  /// The first of each, as int64.
  Array positions;
};
/// The largest or smallest elements along `axis`, zeros included. NaN wins.
Extremes extremes(const SparseMatrix& a, int axis, bool largest);
/// By the names of gpula/norms.hpp, except "nuc" and "-2".
Array matrix_norm(const SparseMatrix& a, std::string_view name, Dialect dialect = Dialect::numpy);

}  // namespace gpula
