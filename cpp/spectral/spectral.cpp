// Eigenvalues and singular values, through a band.

#include <algorithm>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/qr.hpp"
#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"
#include "spectral/tridiagonal.hpp"

namespace gpula {
namespace {

const char* eigen_complaint() {
  return in_host_language("eigen: infinite or missing values in 'x'",
                          "eigh: Eigenvalues did not converge");
}

const char* svd_complaint() {
  return in_host_language("svd: infinite or missing values in 'x'", "svd: SVD did not converge");
}

// A working copy whose largest element is near 1.
struct Normalised {
  Array scales;
  Array matrices;

  Normalised(const char* complaint, const Array& stack)
      : scales(binary_scale(stack, {1, 2})),
        matrices(working_copy(elementwise("divide", {stack, scales}))) {
    require_finite(complaint, scales);
  }

  Array restore(const Array& values) const {
    return elementwise("multiply", {values, select(scales, 2, 0)});
  }
};

Array symmetric_stack(const Array& a, Triangle triangle) {
  const char* name = in_host_language("eigen", "eigh");
  require_square(name, a);
  const Array stack = to_stack(name, a);
  const Array lower = triangle == Triangle::lower ? stack : matrix_transpose(stack);
  return elementwise("add", {lower_triangle(lower), upper_triangle(matrix_transpose(lower), 1)});
}

Array no_values(const Array& stack) {
  return select(new_stack(stack, std::min(stack.extent(1), stack.extent(2)), 1), 2, 0);
}

Array below_first_row(const Array& stack) {
  return block(stack, 1, stack.extent(1) - 1, 0, stack.extent(2));
}

// Rounding can leave a zero singular value negative.
Array as_singular_values(const Array& ascending) {
  return elementwise("maximum", {flip(ascending, 1), 0});
}

// The two halves of the band's vectors lose orthogonality as their singular value falls. Taken in
// descending order, each is corrected by so little, for its value, that the residual is unharmed.
Array orthonormal(const Array& vectors) {
  const Qr found = factor_qr("svd", vectors);
  const std::int64_t n = vectors.extent(1);
  Array signs = zero_stack(vectors, n, n);
  assign(diagonal(signs), elementwise("copysign", {1.0, diagonal(found.r)}));
  apply_reflectors(found.reflectors, signs, false);
  return signs;
}

Svd square_svd(const Array& stack) {
  const std::int64_t n = stack.extent(1);
  const Normalised a(svd_complaint(), stack);
  const BandReduction reduced = bidiagonalise(a.matrices);
  const Eigensystem band = band_eigensystem(reduced.band, n);
  const Array descending = flip(band.vectors, 2);
  const Array u = orthonormal(slice(descending, 1, 1, n, 2));
  const Array v = orthonormal(slice(descending, 1, 0, n, 2));
  apply_reflectors(reduced.reflectors[0], u, false);
  apply_reflectors(reduced.reflectors[1], below_first_row(v), false);
  return {u, a.restore(as_singular_values(band.values)), v};
}

Svd stack_svd(const Array& stack, bool complete) {
  const std::int64_t m = stack.extent(1);
  const std::int64_t n = stack.extent(2);
  if (m < n) {
    const Svd parts = stack_svd(matrix_transpose(stack), complete);
    return {parts.v, parts.values, parts.u};
  }
  const std::int64_t columns = complete ? m : n;
  if (stack.size() == 0) {
    return {identity_stack(stack, m, columns), no_values(stack), identity_stack(stack, n, n)};
  }
  if (m == n) return square_svd(stack);
  const Qr found = factor_qr(svd_complaint(), stack);
  const Svd parts = square_svd(found.r);
  return {expand_by_q(found.reflectors, parts.u, columns), parts.values, parts.v};
}

}  // namespace

Eigensystem symmetric_eigensystem(const Array& a, Triangle triangle) {
  const Array stack = symmetric_stack(a, triangle);
  const Shape leading = leading_shape("eigh", a);
  if (stack.size() == 0) return {from_stack(no_values(stack), leading), from_stack(stack, leading)};
  const Normalised normalised(eigen_complaint(), stack);
  const BandReduction reduced = tridiagonalise(normalised.matrices);
  const Eigensystem found = band_eigensystem(reduced.band, stack.extent(1));
  apply_reflectors(reduced.reflectors[0], below_first_row(found.vectors), false);
  return {from_stack(normalised.restore(found.values), leading),
          from_stack(found.vectors, leading)};
}

Array symmetric_eigenvalues(const Array& a, Triangle triangle) {
  const Array stack = symmetric_stack(a, triangle);
  const Shape leading = leading_shape("eigh", a);
  if (stack.size() == 0) return from_stack(no_values(stack), leading);
  const Normalised normalised(eigen_complaint(), stack);
  return from_stack(normalised.restore(band_eigenvalues(tridiagonalise(normalised.matrices).band)),
                    leading);
}

Svd svd(const Array& a, bool complete) {
  const Svd parts = stack_svd(to_stack("svd", a), complete);
  const Shape leading = leading_shape("svd", a);
  return {from_stack(parts.u, leading), from_stack(parts.values, leading),
          from_stack(parts.v, leading)};
}

Array singular_values(const Array& a) {
  Array stack = to_stack("svd", a);
  const Shape leading = leading_shape("svd", a);
  if (stack.size() == 0) return from_stack(no_values(stack), leading);
  if (stack.extent(1) < stack.extent(2)) stack = matrix_transpose(stack);
  const std::int64_t n = stack.extent(2);
  const Normalised square(svd_complaint(),
                          stack.extent(1) > n ? factor_r(svd_complaint(), stack) : stack);
  const Array values = band_eigenvalues(bidiagonalise(square.matrices).band);
  return from_stack(square.restore(as_singular_values(slice(values, 1, n, n))), leading);
}

Svd truncated_svd(const Array& a, std::int64_t rank, std::int64_t oversamples, int iterations,
                  std::uint64_t seed) {
  const char* name = in_host_language("gpuTruncatedSvd", "truncated_svd");
  require_one_matrix(name, a);
  const std::int64_t most = std::min(a.extent(0), a.extent(1));
  if (rank < 1 || rank > most || oversamples < 0 || iterations < 0) {
    throw ValueError(text(name, ": the rank must be from 1 to ", most, ", and the other counts 0 ",
                          "or more; got ", rank, ", ", oversamples, " and ", iterations));
  }
  const Array matrix = select(to_stack(name, a), 0, 0);
  require_finite(svd_complaint(), matrix);
  const std::int64_t width = rank + std::min(oversamples, most - rank);
  const auto basis_of = [&](const Array& sample) { return form_q(qr(sample).reflectors, width); };
  Array basis = basis_of(
      matmul(matrix, Generator(seed).normal({a.extent(1), width}, matrix.dtype(), a.device())));
  for (int round = 0; round < iterations; ++round) {
    basis = basis_of(matmul(matrix, basis_of(crossprod(matrix, basis))));
  }
  const Svd small = svd(crossprod(basis, matrix));
  return {matmul(basis, slice(small.u, 1, 0, rank)), slice(small.values, 0, 0, rank),
          slice(small.v, 1, 0, rank)};
}

}  // namespace gpula
