// Sparse times dense: see kernels/sparse/product.cl.

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "lazy/kernel_text.hpp"
#include "sparse/entries.hpp"

namespace gpula {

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
  const std::int64_t group = std::min<std::int64_t>(128, group_size_for(device));
  Program program("sparse/product.cl");
  describe_value_type(program, dtype, dialect);
  program.define("GROUP", group).define("TILE", kMergeTile);
  const auto rows = static_cast<cl_int>(a.extent(0));
  launch(context_of(device), program, "multiply_tiles", Grid::of(tiles * width, group),
         Arguments::of(readable(tile_rows), writable(carries), writable(y), rows, tiles, width,
                       readable(a.starts()), readable(a.columns()),
                       readable(ensure_dtype(a.values(), dtype)), readable(x), x.offset(),
                       x.stride(0), x.stride(1)));
  launch_items(
      device, program, "add_carries", tiles > 1 ? tiles * width : 0,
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
