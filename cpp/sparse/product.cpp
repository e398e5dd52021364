// Sparse times dense: see kernels/sparse/tiles.cl.

#include <algorithm>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/group_check.hpp"
#include "discovery/profile.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/host_vectors.hpp"
#include "sparse/entries.hpp"

namespace gpula {

namespace {

// Rows of 0 to 69 entries, so that tiles hold many rows, and then few.
bool multiplies_sparse_correctly(const Device& device, int width) {
  constexpr std::int64_t kRows = 70;
  const std::vector<double> x = check_values(kRows * width);
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> expected(width);
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < row; ++column) columns.push_back(column);
    starts.push_back(static_cast<int>(columns.size()));
  }
  for (std::int64_t at = 0; at < (kRows - 1) * width; ++at)
    expected.push_back(expected[at] + x[at]);
  const DType dtype = widest_real(device);
  const SparseMatrix a({kRows, kRows}, send_indices(starts, device), send_indices(columns, device),
                       full({starts.back()}, 1, dtype, device));
  return fetch(matmul(a, send(x, {kRows, width}, dtype, device))) == expected;
}

const GroupCheck kSparseProductCheck{
    "sparse products", [](const Device& device) { return multiplies_sparse_correctly(device, 1); }};
const GroupCheck kWideProductCheck{"wide sparse products", [](const Device& device) {
                                     return multiplies_sparse_correctly(device, 5);
                                   }};

/// Y = A X for matrices of one type.
Array tiled_product(const SparseMatrix& a, const Array& given, Dialect dialect) {
  const Device& device = a.device();
  const DType dtype = given.dtype();
  const std::int64_t width = given.extent(1);
  const bool has_rows = given.stride(1) == 1;
  const bool wide = width >= (has_rows ? 3 : 4);
  const Array x = wide && !has_rows ? copy(given, Order::row_major) : given;
  Array y =
      empty({a.extent(0), width}, dtype, device, wide ? Order::row_major : Order::column_major);
  const Array tile_rows = a.tile_rows();
  const std::int64_t tiles = tile_rows.size() - 1;
  const Array carries = empty({tiles, width}, dtype, device);

  const std::int64_t group =
      trusted_group_size(device, wide ? kWideProductCheck : kSparseProductCheck,
                         std::min<std::int64_t>(128, group_size_for(device)));
  const int each = group == 1 ? 4 : 2;
  Program program(wide ? "sparse/wide_product.cl" : "sparse/product.cl");
  describe_value_type(program, dtype, dialect);
  program.define("TILE", kMergeTile);
  if (wide) {
    program.define("EACH", each).define("AHEAD", group == 1 ? 1 : 4);
  } else {
    program.define("CACHE_HINTS", device.compute_capability >= 70 && is_real_gpu(device) &&
                                      kind_of(dtype) == Kind::real);
  }
  const Module module(device, program, group);

  const auto rows = static_cast<cl_int>(a.extent(0));
  Arguments arguments = Arguments::of(readable(tile_rows), writable(carries), writable(y), rows,
                                      tiles, width, readable(a.starts()), readable(a.columns()),
                                      readable(ensure_dtype(a.values(), dtype)), readable(x),
                                      x.offset(), x.stride(0));
  std::int64_t band = 1;
  if (wide) {
    cl_int lane_bits = 0;
    const std::int64_t most_lanes = std::min<std::int64_t>(32, module.group_size());
    while ((each << lane_bits) < width && (1 << lane_bits) < most_lanes) ++lane_bits;
    band = each << lane_bits;
    arguments.add(lane_bits).add(static_cast<cl_int>(ceil_div(width, band)));
  } else {
    arguments.add(x.stride(1));
  }
  module.kernel("multiply_tiles")
      .launch({tiles * ceil_div(width, band), 8 * kMergeTile * band}, arguments);
  if (tiles < 2) return y;
  const std::int64_t items = module.group_size();
  module.kernel("add_carries")
      .launch({wide ? ceil_div(tiles * width, items) : ceil_div(tiles, items) * width, 8 * items},
              Arguments::of(readable(tile_rows), readable(carries), writable(y), rows, tiles, width,
                            readable(a.starts())));
  return y;
}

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
  const DType wanted = promote(a.dtype(), b.dtype(), dialect);
  const DType dtype = wanted == DType::boolean ? DType::int32 : wanted;
  const Array y =
      tiled_product(a, ensure_dtype(b.rank() == 1 ? expand_axis(b, 1) : b, dtype), dialect);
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
