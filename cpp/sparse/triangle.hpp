#pragma once

#include "gpula/solvers.hpp"
#include "gpula/sparse.hpp"

namespace gpula {

/// One side of a square, floating matrix, ready to be solved with.
class SparseTriangle {
 public:
  SparseTriangle(const SparseMatrix& a, Triangle side, bool unit_diagonal);

  /// Whether its diagonal holds a zero. Then it must not solve.
  bool is_singular() const { return is_singular_; }
  /// A copy of a matrix, laid out as suits `solve`.
  static Array working_copy(const Array& b);
  /// Overwrites a working copy that has the triangle's type.
  void solve(const Array& x) const;

 private:
  /// Rows that need only rows of earlier levels.
  struct Level {
    int start = 0;
    int longest_row = 0;
    /// Rows and entries.
    std::int64_t work = 0;
  };
  struct HostCopy;

  void solve_on_device(const Array& x) const;
  void solve_on_host(const Array& x) const;
  bool suits_host(std::int64_t width) const;

  /// The last only marks the end.
  std::vector<Level> levels_;
  std::int64_t work_ = 0;
  bool is_singular_ = false;
  std::vector<Array> arrays_;
  std::shared_ptr<const HostCopy> host_copy_;
};

}  // namespace gpula
