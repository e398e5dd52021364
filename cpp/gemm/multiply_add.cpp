#include <algorithm>

#include "array/access.hpp"
#include "gemm/routes.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"

namespace gpula {

namespace {

// A complex stack with contiguous columns, as a real one with twice the rows.
Array as_real_rows(const Array& z) {
  return {z.storage(),
          real_part_of(z.dtype()),
          {z.extent(0), 2 * z.extent(1), z.extent(2)},
          {2 * z.stride(0), 1, 2 * z.stride(2)},
          2 * z.offset()};
}

// Each column z of the operand, followed by i z if `doubled`, with contiguous columns.
Array packed(const GemmOperand& operand, bool doubled) {
  const Array& z = operand.matrices;
  if (z.extent(0) > 1 && z.stride(0) == 0) {
    const Array one = packed({slice(z, 0, 0, 1), operand.is_conjugated}, doubled);
    return broadcast_to(one, {z.extent(0), one.extent(1), one.extent(2)});
  }
  const Array out = matrix_transpose(
      empty({z.extent(0), z.extent(2) * (doubled ? 2 : 1), z.extent(1)}, z.dtype(), z.device()));
  Module(z.device(), Program("gemm/pack_complex.cl").define("T", kernel_type(z.dtype())))
      .kernel("pack_complex")
      .launch_items(z.size(), 8,
                    Arguments::of(readable(z), z.offset(), z.stride(0), z.stride(1), z.stride(2),
                                  z.extent(1), z.extent(2), z.size(), cl_int{operand.is_conjugated},
                                  cl_int{doubled}, writable(out)));
  return as_real_rows(out);
}

// A B = A Re(B) + (i A) Im(B) is one real product, of twice the height and depth.
void multiply_add_complex(const Array& c, const GemmOperand& a, const GemmOperand& b, double alpha,
                          double beta) {
  // In pieces of about 32 MB or half of A, or the doubled copy of a tall A would dwarf the
  // operands.
  const std::int64_t m = c.extent(1);
  const std::int64_t k = a.matrices.extent(2);
  const std::int64_t piece =
      std::max<std::int64_t>({512, (std::int64_t{1} << 20) / std::min(m, k), std::min(m, k) / 4});
  if (std::max(m, k) > 2 * piece) {
    for (std::int64_t first = 0; first < std::max(m, k); first += piece) {
      const auto part = [&](const Array& whole, int axis) {
        return slice(whole, axis, first, std::min(piece, whole.extent(axis) - first));
      };
      if (m > k) {
        multiply_add_complex(part(c, 1), {part(a.matrices, 1), a.is_conjugated}, b, alpha, beta);
      } else {
        multiply_add_complex(c, {part(a.matrices, 2), a.is_conjugated},
                             {part(b.matrices, 1), b.is_conjugated}, alpha, first == 0 ? beta : 1);
      }
    }
    return;
  }
  const bool is_ready = b.matrices.stride(1) == 1 && !b.is_conjugated;
  gemm({packed(a, true), is_ready ? as_real_rows(b.matrices) : packed(b, false), as_real_rows(c),
        alpha, beta});
}

}  // namespace

void run_as_real(const Gemm& product) {
  const Array& c = product.c;
  multiply_add_complex(c, {product.a, product.reads_a.is_conjugated},
                       {product.b, product.reads_b.is_conjugated}, product.alpha, product.beta);
  // The two triangles' imaginary parts are rounded differently. Of a Hermitian matrix, the
  // factorisations read just one.
  if (!product.symmetric || product.reads_a.is_conjugated != product.reads_b.is_conjugated) return;
  const Array places = iota(product.m(), c.device());
  const Array is_lower = elementwise("greater_equal", {expand_axis(places, 1), places});
  assign(c, elementwise("where", {is_lower, c, matrix_transpose(c)}));
}

GemmOperand adjoint(const Array& matrices) { return {matrix_transpose(matrices), true}; }

void multiply_add(const Array& c, const GemmOperand& a, const GemmOperand& b, double alpha,
                  double beta, bool symmetric) {
  if (c.size() == 0) return;
  const bool by_rows = c.stride(1) != 1;
  const auto oriented = [&](const GemmOperand& operand) {
    return by_rows ? GemmOperand(matrix_transpose(operand.matrices), operand.is_conjugated)
                   : operand;
  };
  const Array out = oriented(c).matrices;
  const GemmOperand left = oriented(by_rows ? b : a);
  const GemmOperand right = oriented(by_rows ? a : b);
  Gemm product{left.matrices, right.matrices, out, alpha, beta, symmetric};
  const bool is_complex = kind_of(c.dtype()) == Kind::complex;
  product.reads_a.is_conjugated = is_complex && left.is_conjugated;
  product.reads_b.is_conjugated = is_complex && right.is_conjugated;
  gemm(std::move(product));
}

void subtract_gram(const Array& c, const Array& a) {
  if (c.size() == 0) return;
  Gemm product{a, matrix_transpose(a), c, -1, 1, true, false};
  product.reads_b.is_conjugated = kind_of(c.dtype()) == Kind::complex;
  gemm(std::move(product));
}

}  // namespace gpula
