// Eigenvalues and singular values (LAPACK's heevd and gesdd). Small matrices are solved by Jacobi's
// method, and others through a band.

#include <algorithm>

#include "array/build_ahead.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/host_lapack.hpp"
#include "factor/qr.hpp"
#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"
#include "spectral/band_solvers.hpp"
#include "spectral/jacobi.hpp"
#include "spectral/scaling.hpp"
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

Array conjugated(const Array& array) {
  return kind_of(array.dtype()) == Kind::complex ? elementwise("conj", {array}) : array;
}

Array hermitian_stack(const Array& a, Triangle triangle) {
  const char* name = in_host_language("eigen", "eigh");
  require_square(name, a);
  const Array stack = to_stack(name, a);
  return triangle == Triangle::lower ? stack : conjugate_transpose(stack);
}

Array no_values(const Array& stack) {
  return empty({stack.extent(0), std::min(stack.extent(1), stack.extent(2))},
               real_part_of(stack.dtype()), stack.device());
}

Array below_first_row(const Array& stack) {
  return block(stack, 1, stack.extent(1) - 1, 0, stack.extent(2));
}

// A band's vectors are real, whatever its matrix was.
Array in_type_of(const Array& like, const Array& vectors) {
  if (vectors.dtype() == like.dtype()) return vectors;
  Array converted = new_stack(like, vectors.extent(1), vectors.extent(2));
  assign(converted, vectors);
  return converted;
}

Eigensystem stack_eigensystem(const Array& stack) {
  if (stack.size() == 0) return {no_values(stack), stack};
  if (suits_jacobi(stack, 0)) return jacobi_eigensystem(eigen_complaint(), stack, true);
  const Scaling scaling(eigen_complaint(), stack, true);
  const BandReduction reduced = tridiagonalise(scaling.working_copy());
  Eigensystem found = tridiagonal_eigensystem(reduced.band, scaling.exponents());
  found.vectors = in_type_of(stack, found.vectors);
  apply_reflectors(reduced.reflectors[0], below_first_row(found.vectors), false);
  return found;
}

Array stack_eigenvalues(const Array& stack) {
  if (stack.size() == 0) return no_values(stack);
  if (suits_jacobi(stack, 0)) return jacobi_eigensystem(eigen_complaint(), stack, false).values;
  const Scaling scaling(eigen_complaint(), stack, true);
  return tridiagonal_eigenvalues(tridiagonalise(scaling.working_copy()).band, scaling.exponents());
}

Qr scaled_qr(const Scaling& scaling, bool keep_reflectors) {
  return geqrf([&] { return scaling.working_copy(); }, false, keep_reflectors);
}

// Overwrites the square matrices.
Svd scaled_svd(const Array& square, const Array& exponents) {
  if (suits_jacobi(square, 0))
    return jacobi_svd(svd_complaint(), square, square.extent(1), exponents);
  BandReduction reduced = bidiagonalise(square);
  Svd parts = bidiagonal_svd(reduced.band, exponents, [&](Array& v) {
    v = in_type_of(square, v);
    apply_reflectors(reduced.reflectors.back(), below_first_row(v), false);
    reduced.reflectors.pop_back();
  });
  parts.u = in_type_of(square, parts.u);
  apply_reflectors(reduced.reflectors.front(), parts.u, false);
  return parts;
}

Svd stack_svd(const Array& stack, bool complete) {
  const std::int64_t m = stack.extent(1);
  const std::int64_t n = stack.extent(2);
  if (m < n) {
    const Svd parts = stack_svd(matrix_transpose(stack), complete);
    return {conjugated(parts.v), parts.values, conjugated(parts.u)};
  }
  const std::int64_t columns = complete ? m : n;
  if (stack.size() == 0) {
    return {identity_stack(stack, m, columns), no_values(stack), identity_stack(stack, n, n)};
  }
  if (suits_jacobi(stack, columns)) return jacobi_svd(svd_complaint(), stack, columns);
  const Scaling scaling(svd_complaint(), stack, false);
  if (m == n) return scaled_svd(scaling.working_copy(), scaling.exponents());
  const Qr found = scaled_qr(scaling, true);
  const Svd parts = scaled_svd(found.r, scaling.exponents());
  return {expand_by_q(found.reflectors, parts.u, columns), parts.values, parts.v};
}

Array stack_singular_values(const Array& stack) {
  if (stack.size() == 0) return no_values(stack);
  if (stack.extent(1) < stack.extent(2)) return stack_singular_values(matrix_transpose(stack));
  if (suits_jacobi(stack, 0)) return jacobi_svd(svd_complaint(), stack, 0).values;
  const Scaling scaling(svd_complaint(), stack, false);
  const Array square =
      stack.extent(1) > stack.extent(2) ? scaled_qr(scaling, false).r : scaling.working_copy();
  if (suits_jacobi(square, 0))
    return jacobi_svd(svd_complaint(), square, 0, scaling.exponents()).values;
  return bidiagonal_singular_values(bidiagonalise(square).band, scaling.exponents());
}

}  // namespace

Eigensystem symmetric_eigensystem(const Array& a, Triangle triangle) {
  const BuildAhead ahead("eigh", {&a},
                         [&](auto& like) { symmetric_eigensystem(like[0], triangle); });
  if (auto found = host_lapack::symmetric_eigensystem(a, triangle)) return *found;
  const Eigensystem found = stack_eigensystem(hermitian_stack(a, triangle));
  const Shape leading = leading_shape("eigh", a);
  return {from_stack(found.values, leading), from_stack(found.vectors, leading)};
}

Array symmetric_eigenvalues(const Array& a, Triangle triangle) {
  const BuildAhead ahead("eigvalsh", {&a},
                         [&](auto& like) { symmetric_eigenvalues(like[0], triangle); });
  if (auto values = host_lapack::symmetric_eigenvalues(a, triangle)) return *values;
  const Array values = stack_eigenvalues(hermitian_stack(a, triangle));
  return from_stack(values, leading_shape("eigh", a));
}

Svd svd(const Array& a, bool complete) {
  const BuildAhead ahead("svd", {&a}, [&](auto& like) { svd(like[0], complete); });
  if (auto found = host_lapack::svd(a, complete)) return *found;
  const Svd parts = stack_svd(to_stack("svd", a), complete);
  const Shape leading = leading_shape("svd", a);
  return {from_stack(parts.u, leading), from_stack(parts.values, leading),
          from_stack(parts.v, leading)};
}

Array singular_values(const Array& a) {
  const BuildAhead ahead("svdvals", {&a}, [&](auto& like) { singular_values(like[0]); });
  if (auto values = host_lapack::singular_values(a)) return *values;
  const Array values = stack_singular_values(to_stack("svd", a));
  return from_stack(values, leading_shape("svd", a));
}

Svd truncated_svd(const Array& a, std::int64_t rank, std::int64_t oversamples, int iterations,
                  std::uint64_t seed) {
  const BuildAhead ahead("truncated svd", {&a}, [&](auto& like) {
    truncated_svd(like[0], rank, oversamples, std::min(iterations, 1), seed);
  });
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
  Array basis =
      basis_of(matmul(matrix, Generator(seed).normal({a.extent(1), width},
                                                     real_part_of(matrix.dtype()), a.device())));
  for (int round = 0; round < iterations; ++round) {
    basis = basis_of(matmul(matrix, basis_of(conjugated(crossprod(matrix, conjugated(basis))))));
  }
  const Svd small = svd(crossprod(conjugated(basis), matrix));
  return {matmul(basis, slice(small.u, 1, 0, rank)), slice(small.values, 0, 0, rank),
          slice(small.v, 1, 0, rank)};
}

}  // namespace gpula
