// Sparse times dense: see kernels/sparse/product.cl.

#include <numeric>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/group_check.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/host_vectors.hpp"
#include "sparse/entries.hpp"

namespace gpula {

namespace {

// Rows of 0 to 69 entries, so that tiles hold many rows, and then few.
bool multiplies_sparse_correctly(const Device& device) {
  constexpr int kRows = 70;
  const std::vector<double> x = check_values(kRows);
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> expected;
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < row; ++column) columns.push_back(column);
    starts.push_back(static_cast<int>(columns.size()));
    expected.push_back(std::accumulate(x.begin(), x.begin() + row, 0.0));
  }
  const DType dtype = widest_real(device);
  const SparseMatrix a({kRows, kRows}, send_indices(starts, device), send_indices(columns, device),
                       full({starts.back()}, 1, dtype, device));
  return fetch(matmul(a, send(x, {kRows}, dtype, device))) == expected;
}

const GroupCheck kSparseProductCheck{"sparse products", multiplies_sparse_correctly};

}  // namespace

void require_conformable(const Shape& a, const Shape& b) {
  const auto is_vector_or_matrix = [](const Shape& shape) {
    return shape.size() == 1 || shape.size() == 2;
  };
  if (is_vector_or_matrix(a) && is_vector_or_matrix(b) && a.back() == b.front()) return;
  throw ValueError(text(in_host_language("non-conformable arguments", "matmul: dimension mismatch"),
                        ": ", describe(a), " times ", describe(b)));
}

Array matmul(const SparseMatrix& a, const Array& b, Dialect dialect) {
  require_same_device("matmul", a.values(), b);
  require_conformable(a.shape(), b.shape());
  const Device& device = a.device();
  const DType wanted = promote(a.dtype(), b.dtype(), dialect);
  const DType dtype = wanted == DType::boolean ? DType::int32 : wanted;
  const Array x = ensure_dtype(b.rank() == 1 ? expand_axis(b, 1) : b, dtype);
  const std::int64_t width = x.extent(1);
  const Array y = empty({a.extent(0), width}, dtype, device, Order::column_major);

  const Array tile_rows = a.tile_rows();
  const std::int64_t tiles = tile_rows.size() - 1;
  const Array carries = empty({width, tiles}, dtype, device);
  const std::int64_t group = trusted_group_size(
      device, kSparseProductCheck, std::min<std::int64_t>(128, group_size_for(device)));
  Program program("sparse/product.cl");
  describe_value_type(program, dtype, dialect);
  const Module module(device, program.define("TILE", kMergeTile), group);
  const auto rows = static_cast<cl_int>(a.extent(0));
  module.kernel("multiply_tiles")
      .launch({tiles * width, 8 * kMergeTile},
              Arguments::of(readable(tile_rows), writable(carries), writable(y), rows, tiles, width,
                            readable(a.starts()), readable(a.columns()),
                            readable(ensure_dtype(a.values(), dtype)), readable(x), x.offset(),
                            x.stride(0), x.stride(1)));
  module.kernel("add_carries")
      .launch_items(
          tiles > 1 ? tiles * width : 0, 8,
          Arguments::of(readable(tile_rows), readable(carries), writable(y), rows, tiles, width));
  return ensure_dtype(b.rank() == 1 ? select(y, 1, 0) : y, wanted);
}

Array matmul(const Array& a, const SparseMatrix& b, Dialect dialect) {
  require_conformable(a.shape(), b.shape());
  return transpose(matmul(b.transposed(), transpose(a), dialect));
}

Array sum(const SparseMatrix& a, int axis, Dialect dialect) {
  const SparseMatrix rows = checked_axis("sum", axis, 2) == 1 ? a : a.transposed();
  const DType dtype = is_floating(a.dtype())                         ? a.dtype()
                      : kind_of(a.dtype()) == Kind::unsigned_integer ? DType::uint64
                                                                     : DType::int64;
  return matmul(rows, broadcast_to(full({}, 1, dtype, a.device()), {rows.extent(1)}), dialect);
}

}  // namespace gpula
