#pragma once

#include <functional>

#include "gpula/array.hpp"

/// Work on host matrices that need not fit the device. Blocks of rows pass through it, and each is
/// copied while the one before is used. All can be interrupted, and report progress.
namespace gpula {

struct HostMatrix {
  /// Copies `bytes` from a distance to the first element. Several threads call it at once.
  using Reader = std::function<void(char* to, std::int64_t from, std::int64_t bytes)>;

  Reader read;
  DType dtype;
  std::int64_t rows;
  std::int64_t columns;
  /// In bytes.
  std::int64_t row_step;
  std::int64_t column_step;
  bool byte_swapped = false;
};

HostMatrix::Reader memory_reader(const void* first);
/// Refuses a file that does not hold exactly `bytes` after `offset`.
HostMatrix::Reader file_reader(const std::string& path, std::int64_t offset, double bytes);

/// X'Y, or X'X.
Array streamed_crossprod(const HostMatrix& x, const std::optional<HostMatrix>& y,
                         const Device& device, Dialect dialect = Dialect::numpy);

/// Between the columns of X. The divisor is the number of rows less `correction`.
Array streamed_covariance(const HostMatrix& x, double correction, const Device& device,
                          Dialect dialect = Dialect::numpy);

/// The R of [X Y] = Q R, whose two parts pose the same least-squares problem as X and Y.
Array streamed_triangular_factor(const HostMatrix& x, const HostMatrix& y, const Device& device);

}  // namespace gpula
