#pragma once

#include "gpula/elementwise.hpp"

namespace gpula {

/// Positions on the host, counted from 0.
struct HostIndices {
  const std::int64_t* data;
  std::int64_t size;
};

/// A matrix in compressed rows, which never changes. Within a row the columns ascend and none
/// repeats. Each side, and the number of entries, is below 2^31.
class SparseMatrix {
 public:
  /// Entries may come in any order, and repeated ones are summed. The positions are checked on the
  /// host. The matrix keeps `values`, so nothing may write to them afterwards.
  static SparseMatrix from_entries(const Shape& shape, HostIndices rows, HostIndices columns,
                                   const Array& values);
  static SparseMatrix from_rows(const Shape& shape, HostIndices starts, HostIndices columns,
                                const Array& values);
  static SparseMatrix from_dense(const Array& matrix);
  /// Checks nothing. The vectors are contiguous, and the first two int32.
  SparseMatrix(Shape shape, const Array& starts, const Array& columns, const Array& values);

  const Shape& shape() const { return shape_; }
  std::int64_t extent(int axis) const { return shape_[axis]; }
  std::int64_t entries() const { return values_.size(); }
  DType dtype() const { return values_.dtype(); }
  const Device& device() const { return values_.device(); }
  /// Where each row's entries start, and where the last ends.
  const Array& starts() const { return starts_; }
  const Array& columns() const { return columns_; }
  const Array& values() const { return values_; }

  /// The same pattern with other values.
  SparseMatrix with_values(const Array& values) const;
  /// Made on first use, and kept.
  SparseMatrix transposed() const;
  /// The row in which each of a product's equal shares of work starts. Kept likewise.
  Array tile_rows() const;

 private:
  struct Derived;

  Shape shape_;
  Array starts_;
  Array columns_;
  Array values_;
  std::shared_ptr<Derived> derived_;
};

/// Refuses more rows, columns or entries than 32-bit indices can count.
void require_indexable(const Shape& shape, std::int64_t entries);

Array to_dense(const SparseMatrix& a, Order order = Order::row_major);
SparseMatrix to_device(const SparseMatrix& a, const Device& device);
Array diagonal(const SparseMatrix& a, std::int64_t above = 0);
/// The sums along `axis`: 0 gives one for each column.
Array sum(const SparseMatrix& a, int axis, Dialect dialect = Dialect::numpy);
/// Hermitian if complex, and up to the rounding of the rows that each entry links.
bool is_symmetric(const SparseMatrix& a);

/// With a vector or a matrix. The result is dense, and the same from run to run.
Array matmul(const SparseMatrix& a, const Array& b, Dialect dialect = Dialect::numpy);
Array matmul(const Array& a, const SparseMatrix& b, Dialect dialect = Dialect::numpy);

// Where these give a zero, SciPy drops the entry and R's Matrix package keeps it.

SparseMatrix matmul(const SparseMatrix& a, const SparseMatrix& b, Dialect dialect = Dialect::numpy);
/// An element-wise operation that gives zero for two zeros, such as "add" or "multiply".
SparseMatrix combine(std::string_view operation, const SparseMatrix& a, const SparseMatrix& b,
                     Dialect dialect = Dialect::numpy);

/// The elements of `dense`, broadcast to the shape of `a`, at the entries of `a`.
Array at_entries(const Array& dense, const SparseMatrix& a);

}  // namespace gpula
