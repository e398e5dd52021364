#include <algorithm>
#include <mutex>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "array/storage.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gemm/by_int8.hpp"
#include "gemm/gemm.hpp"
#include "gemm/operands.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"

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
  if (a.storage() != b.storage() || a.dtype() != b.dtype() || a.offset() != b.offset())
    return false;
  const Array transposed = matrix_transpose(b);
  return a.shape() == transposed.shape() && a.strides() == transposed.strides();
}

// A product with a vector is limited by memory, so it is a fused reduction.
Array product_by_reduction(const Array& a, const Array& b, Dialect dialect) {
  const Array terms = elementwise("multiply", {expand_axis(a, -1), expand_axis(b, -3)}, dialect);
  return sum_of_terms(terms, terms.rank() - 2, dialect);
}

// With the axes (stack, row, column).
Array stacked(const Array& matrices, const Shape& stack, bool transposes) {
  const int down = transposes ? -1 : -2;
  const int across = transposes ? -2 : -1;
  const std::int64_t count = element_count(stack);
  if (matrices.rank() > 3 || (matrices.rank() == 3 && matrices.extent(0) != count)) {
    const Shape whole = with_matrix(stack, matrices.extent(-2), matrices.extent(-1));
    return stacked(
        reshape(broadcast_to(matrices, whole), {count, matrices.extent(-2), matrices.extent(-1)}),
        stack, transposes);
  }
  return {matrices.storage(),
          matrices.dtype(),
          {count, matrices.extent(down), matrices.extent(across)},
          {matrices.rank() == 3 ? matrices.stride(0) : 0, matrices.stride(down),
           matrices.stride(across)},
          matrices.offset()};
}

// As `Gemm` takes them.
Array weights_of(const GemmFactor& factor, int outer_axis, const Shape& stack) {
  const Array& matrices = factor.matrices;
  const auto* array = std::get_if<Array>(&*factor.weights);
  Array line = array ? slice(*array, outer_axis, 0, 1)
                     : full(slice(matrices, outer_axis, 0, 1).shape(),
                            std::get<Scalar>(*factor.weights), matrices.dtype(), matrices.device());
  if (outer_axis == -1) line = matrix_transpose(line);
  line = ensure_dtype(line, matrices.dtype());
  return select(stacked(line.stride(-1) == 1 ? line : copy(line, Order::row_major), stack, false),
                1, 0);
}

// The operands are floating or unsigned, and of one type.
Array product_by_gemm(const Array& a, const Array& b, const Shape& stack, Dialect dialect) {
  const bool symmetric = is_transpose_of(a, b);
  // No other thread may write to what a pending operand reads.
  std::unique_lock lock(a.storage()->graph().mutex);
  const GemmFactor left = factor_of(a, -2);
  // A kernel takes one set of weights.
  const GemmFactor right = left.weights && !symmetric ? GemmFactor{b} : factor_of(b, -1);
  if (left.matrices.storage() == a.storage() && right.matrices.storage() == b.storage())
    lock.unlock();

  // A row-major A B is the column-major B' A'.
  const bool swaps = dialect != Dialect::r;
  Array c = swaps ? empty(with_matrix(stack, a.extent(-2), b.extent(-1)), a.dtype(), a.device())
                  : matrix_transpose(empty(with_matrix(stack, b.extent(-1), a.extent(-2)),
                                           a.dtype(), a.device()));
  Gemm product{stacked((swaps ? right : left).matrices, stack, swaps),
               stacked((swaps ? left : right).matrices, stack, swaps), stacked(c, stack, swaps)};
  product.symmetric = symmetric;
  product.keeps_na = dialect == Dialect::r && stack.empty();
  product.reads_a = {left.is_conjugated, left.weights.has_value()};
  product.reads_b = {right.is_conjugated, right.weights.has_value()};
  if (swaps) std::swap(product.reads_a, product.reads_b);
  if (left.weights) {
    product.weights = weights_of(left, -2, stack);
  } else if (right.weights) {
    product.weights = weights_of(right, -1, stack);
  }
  gemm(std::move(product));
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
  // A stack times one matrix is one taller product.
  if (!stack.empty() && b.rank() == 2 && dialect == Dialect::numpy) {
    if (const std::optional<Array> tall = reshape_view(a, {-1, a.extent(-1)})) {
      return reshape(matrix_product(*tall, b, {}, dialect), shape);
    }
  }
  const bool symmetric = is_transpose_of(a, b);
  const auto convert = [&](DType wanted) {
    if (a.dtype() == wanted && b.dtype() == wanted) return;
    a = ensure_dtype(a, wanted);
    b = symmetric ? matrix_transpose(a) : ensure_dtype(b, wanted);
  };
  convert(dtype);
  // Looking for small integers would store a weighted operand.
  if (!has_weights(a, -2) && !has_weights(b, -1)) {
    if (auto c = exact_product(a, b, stack, symmetric, dialect)) return *c;
  }
  if (is_floating(dtype)) return product_by_gemm(a, b, stack, dialect);
  // Unsigned sums wrap to the same bits as signed ones.
  convert(item_size(dtype) == 8 ? DType::uint64 : DType::uint32);
  return ensure_dtype(product_by_gemm(a, b, stack, dialect), dtype);
}

// Loops make many of these, and the general way would spend longer on views than on the launch.
bool is_plain_vector_product(const Array& a, const Array& b) {
  return std::min(a.rank(), b.rank()) == 1 && a.rank() + b.rank() <= 3 &&
         a.extent(-1) == b.extent(0) && a.size() > 0 && b.size() > 0 && a.dtype() == b.dtype() &&
         is_floating(a.dtype()) && &a.device() == &b.device();
}

Array vector_product(const Array& a, const Array& b, Dialect dialect) {
  const Array left = b.rank() == 1 ? a : expand_axis(a, 1);
  return sum_of_terms(elementwise("multiply", {left, b}, dialect), a.rank() - 1, dialect);
}

}  // namespace

Array matmul(const Array& a, const Array& b, Dialect dialect) {
  if (is_plain_vector_product(a, b)) return vector_product(a, b, dialect);
  const BuildAhead ahead("matmul", {&a, &b},
                         [&](auto& like) { matmul(like[0], like[1], dialect); });
  const char* name = in_host_language("non-conformable arguments", "matmul");
  require_same_device(in_host_language("matrix product", "matmul"), a, b);
  if (a.rank() == 0 || b.rank() == 0) {
    throw ValueError(text(name, ": an operand has no axes. To scale an array, use *."));
  }
  Array left = a.rank() == 1 ? expand_axis(a, 0) : a;
  Array right = b.rank() == 1 ? expand_axis(b, 1) : b;
  if (left.extent(-1) != right.extent(-2)) {
    throw ValueError(text(name, ": cannot multiply ", describe(a.shape()), " by ",
                          describe(b.shape()), ". The first's ", left.extent(-1),
                          " columns must match the second's ", right.extent(-2),
                          " rows; check whether one needs transposing."));
  }
  const Shape stack = broadcast_shapes(stack_shape(left), stack_shape(right), name);
  Array c = matrix_product(std::move(left), std::move(right), stack, dialect);
  if (a.rank() == 1) c = select(c, -2, 0);
  if (b.rank() == 1) c = select(c, -1, 0);
  return c;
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
