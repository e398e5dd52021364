#pragma once

#include "gpula/random.hpp"
#include "sparse/blocks.hpp"

namespace gpula {

/// Block Lanczos with thick restarts (Wu and Simon, 2000), for a Hermitian map of a norm near 1.
/// It works in the complement of some orthonormal columns, and takes the whole of a small one.
class Lanczos {
 public:
  /// The basis grows from the columns of `start` to at most `size` columns.
  Lanczos(LinearMap map, const Array& locked, const Array& start, std::int64_t size,
          Generator& random);

  /// Fills the basis, and finds its Ritz pairs.
  void expand();
  /// Ascending.
  const std::vector<double>& values() const { return values_; }
  /// The recurrence's estimates, which go on falling below rounding's level.
  const std::vector<double>& residuals() const { return residuals_; }
  Array vectors(const std::vector<std::int64_t>& places) const;
  /// If so, there is nothing to restart.
  bool is_whole_space() const { return is_whole_space_; }
  /// Keeps only these pairs.
  void restart(const std::vector<std::int64_t>& places);

 private:
  /// The columns after the locked ones.
  Array active(std::int64_t first, std::int64_t count) const;
  /// Appends an orthonormal basis for what is new in `block`, and gives the block's coordinates,
  /// row by row. Those before `coupled` are expected to be rounding errors.
  std::vector<Number> append(Array block, std::int64_t coupled);
  Array whole_projection() const;

  LinearMap map_;
  Generator& random_;
  std::int64_t locked_;
  std::int64_t width_;
  std::int64_t size_;
  bool is_whole_space_;
  Array basis_;
  /// The newest block, whose image is not known yet.
  Array newest_;
  /// Active columns, without and with that block.
  std::int64_t mapped_ = 0;
  std::int64_t filled_ = 0;
  std::int64_t kept_ = 0;
  /// The upper triangle of the map in the basis, row-major with rows of `size_`.
  std::vector<Number> projection_;
  std::vector<double> values_;
  std::vector<double> residuals_;
  std::optional<Array> shares_;
};

}  // namespace gpula
