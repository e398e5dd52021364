#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/group_check.hpp"
#include "gemm/by_int8.hpp"
#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

Shape stack_shape(const Array& matrices) {
  return {matrices.shape().begin(), matrices.shape().end() - 2};
}

Shape with_matrix(Shape stack, std::int64_t rows, std::int64_t columns) {
  stack.insert(stack.end(), {rows, columns});
  return stack;
}

DType product_dtype(const Array& a, const Array& b, Dialect dialect) {
  const DType dtype = promote(a.dtype(), b.dtype(), dialect);
  return default_dtype(dialect == Dialect::r && !is_floating(dtype) ? DType::float64 : dtype,
                       a.device());
}

bool is_transpose_of(const Array& a, const Array& b) {
  const Array transposed = swap_axes(b, -1, -2);
  return a.storage() == b.storage() && a.dtype() == b.dtype() && a.offset() == b.offset() &&
         a.shape() == transposed.shape() && a.strides() == transposed.strides();
}

// A product with a vector is limited by memory, so it is a fused reduction.
Array product_by_reduction(const Array& a, const Array& b, Dialect dialect) {
  ReduceOptions options;
  options.axes = Axes{-2};
  options.dtype = a.dtype();
  options.dialect = dialect;
  return reduce(Reduction::sum,
                elementwise("multiply", {expand_axis(a, -1), expand_axis(b, -3)}, dialect),
                options);
}

// The result is column-major. The operands are real or unsigned, and of one type.
Array product_by_gemm(const Array& a, const Array& b, const Shape& stack, bool symmetric) {
  const std::int64_t m = a.extent(-2);
  const std::int64_t k = a.extent(-1);
  const std::int64_t n = b.extent(-1);
  const Array transposed = empty(with_matrix(stack, n, m), a.dtype(), a.device());
  const auto stacked = [&](const Array& operand, std::int64_t rows, std::int64_t columns) {
    if (stack.empty()) return expand_axis(operand, 0);
    return reshape(broadcast_to(operand, with_matrix(stack, rows, columns)), {-1, rows, columns});
  };
  gemm({stacked(a, m, k), stacked(b, k, n), swap_axes(stacked(transposed, n, m), 1, 2), 1, 0,
        symmetric});
  return swap_axes(transposed, -1, -2);
}

void restore_na(const Array& a, const Array& b, const Array& c);

bool restores_na_correctly(const Device& device) {
  constexpr std::int64_t kSide = 67;
  std::vector<double> a(kSide, 1);
  a[65] = Scalar::na(DType::float64).real();
  const Array column = send(a, {kSide, 1}, DType::float32, device);
  const Array c = transpose(
      send(std::vector<double>(kSide * kSide, NAN), {kSide, kSide}, DType::float32, device));
  restore_na(column, transpose(column), c);
  const std::vector<double> found = fetch(c);
  for (std::int64_t at = 0; at < kSide * kSide; ++at) {
    if (Scalar(found[at]).is_na() != (at / kSide == 65 || at % kSide == 65)) return false;
  }
  return true;
}

const GroupCheck kRestoreNaCheck{"NA in products", restores_na_correctly};

void restore_na(const Array& a, const Array& b, const Array& c) {
  constexpr std::int64_t kNaTile = 64;
  const Device& device = c.device();
  const Module module(device, Program("gemm/restore_na.cl").define("T", kernel_type(c.dtype())),
                      trusted_group_size(device, kRestoreNaCheck, group_size_for(device)));
  Work work(ceil_div(c.extent(0), kNaTile) * ceil_div(c.extent(1), kNaTile),
            kNaTile * (kNaTile + 2 * a.extent(1)) / 8);
  work.is_even = false;
  module.kernel("restore_na")
      .launch(work, Arguments::of(writable(c), c.extent(0), c.extent(1), a.extent(1), readable(a),
                                  cl_long4{{a.offset(), a.stride(0), a.stride(1)}}, readable(b),
                                  cl_long4{{b.offset(), b.stride(1), b.stride(0)}}));
}

Array matrix_product(Array a, Array b, const Shape& stack, Dialect dialect);

Array complex_product(const Array& a, const Array& b, const Shape& stack, Dialect dialect) {
  const auto part = [](const Array& z, int which) { return copy(complex_part(z, which)); };
  const std::array left{part(a, 0), part(a, 1)};
  const std::array right{part(b, 0), part(b, 1)};
  const auto times = [&](int i, int j) {
    return matrix_product(left[i], right[j], stack, dialect);
  };
  Array c = empty(with_matrix(stack, a.extent(-2), b.extent(-1)), a.dtype(), a.device(),
                  dialect == Dialect::r ? Order::column_major : Order::row_major);
  assign(complex_part(c, 0), elementwise("subtract", {times(0, 0), times(1, 1)}, dialect));
  assign(complex_part(c, 1), elementwise("add", {times(0, 1), times(1, 0)}, dialect));
  return c;
}

Array matrix_product(Array a, Array b, const Shape& stack, Dialect dialect) {
  const DType dtype = product_dtype(a, b, dialect);
  const Shape shape = with_matrix(stack, a.extent(-2), b.extent(-1));
  require_valid_shape("a product", shape);
  if (element_count(shape) == 0 || a.extent(-1) == 0) {
    return full(shape, 0, dtype, a.device(),
                dialect == Dialect::r ? Order::column_major : Order::row_major);
  }
  if (a.extent(-2) == 1 || b.extent(-1) == 1) {
    return product_by_reduction(ensure_dtype(a, dtype), ensure_dtype(b, dtype), dialect);
  }
  if (kind_of(dtype) == Kind::complex) {
    return complex_product(ensure_dtype(a, dtype), ensure_dtype(b, dtype), stack, dialect);
  }
  const bool symmetric = is_transpose_of(a, b);
  a = ensure_dtype(a, dtype);
  b = symmetric ? swap_axes(a, -1, -2) : ensure_dtype(b, dtype);
  if (auto c = exact_product(a, b, stack, symmetric, dialect)) return *c;
  // Unsigned sums wrap to the same bits as signed ones.
  const DType working = is_floating(dtype)      ? dtype
                        : item_size(dtype) == 8 ? DType::uint64
                                                : DType::uint32;
  a = ensure_dtype(a, working);
  b = symmetric ? swap_axes(a, -1, -2) : ensure_dtype(b, working);
  if (dialect == Dialect::r) {
    Array c = product_by_gemm(a, b, stack, symmetric);
    if (stack.empty()) restore_na(a, b, c);
    return c;
  }
  // A row-major A B is the column-major B' A'.
  const Array c = product_by_gemm(swap_axes(b, -1, -2), swap_axes(a, -1, -2), stack, symmetric);
  return ensure_dtype(swap_axes(c, -1, -2), dtype);
}

}  // namespace

Array matmul(const Array& a, const Array& b, Dialect dialect) {
  const BuildAhead ahead("matmul", {&a, &b},
                         [&](auto& like) { matmul(like[0], like[1], dialect); });
  const char* name = in_host_language("non-conformable arguments", "matmul");
  require_same_device(in_host_language("matrix product", "matmul"), a, b);
  if (a.rank() == 0 || b.rank() == 0) {
    throw ValueError(text(name, ": an operand has no axes. To scale an array, use *."));
  }
  const Array left = a.rank() == 1 ? expand_axis(a, 0) : a;
  const Array right = b.rank() == 1 ? expand_axis(b, 1) : b;
  if (left.extent(-1) != right.extent(-2)) {
    throw ValueError(text(name, ": cannot multiply ", describe(a.shape()), " by ",
                          describe(b.shape()), ". The first's ", left.extent(-1),
                          " columns must match the second's ", right.extent(-2),
                          " rows; check whether one needs transposing."));
  }
  Array c = matrix_product(left, right,
                           broadcast_shapes(stack_shape(left), stack_shape(right), name), dialect);
  if (a.rank() == 1) c = select(c, -2, 0);
  return b.rank() == 1 ? select(c, -1, 0) : c;
}

Array crossprod(const Array& a, const Array& b, Dialect dialect) {
  return matmul(transpose(a), b, dialect);
}

Array tcrossprod(const Array& a, const Array& b, Dialect dialect) {
  return matmul(a, transpose(b), dialect);
}

Array outer(const Array& a, const Array& b, Dialect dialect) {
  require_same_device("outer", a, b);
  const DType dtype = product_dtype(a, b, dialect);
  Array left = ensure_dtype(a, dtype);
  for (int axis = 0; axis < b.rank(); ++axis) left = expand_axis(left, -1);
  return elementwise("multiply", {left, ensure_dtype(b, dtype)}, dialect);
}

}  // namespace gpula
