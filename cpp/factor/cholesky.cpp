#include <algorithm>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/progress.hpp"
#include "factor/group_checks.hpp"
#include "factor/host_lapack.hpp"
#include "factor/panels.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "gemm/gemm.hpp"
#include "gpula/creation.hpp"
#include "gpula/linalg.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// A = U' U is the transpose of conj(A) = L L' with L = U transposed, so no conjugate is needed.
Array as_lower(const Array& matrices, Triangle triangle) {
  return triangle == Triangle::lower ? matrices : matrix_transpose(matrices);
}

// LAPACK's potrf.
Array lower_factor(const char* name, const Array& given) {
  const std::int64_t n = given.extent(1);
  if (given.size() == 0) return new_stack(given, n, n);
  // The columns of a span are found from each other, without a product.
  const std::int64_t span = kind_of(given.dtype()) == Kind::complex ? 2 * kTile : 4 * kTile;
  const bool are_many = given.extent(0) > given.device().multiprocessors;
  const StackKernel potf2 =
      StackProgram(Program("factor/cholesky.cl").define("EARLIER", span - kTile), given,
                   kCholeskyCheck, are_many ? 64 : 512)
          .kernel("potf2");
  const Array a = n <= span ? given : working_copy(given);
  Array l = zero_stack(a, n, n);
  const Array faults = empty({a.extent(0)}, DType::int32, a.device());
  const auto factor_span = [&](std::int64_t start, std::int64_t end) {
    for (std::int64_t first = start; first < end; first += kTile) {
      const std::int64_t width = std::min(kTile, end - first);
      const std::int64_t parts = std::max<std::int64_t>(1, ceil_div(n - first - width, kTile));
      potf2.run({a.extent(0) * parts, 2 * kTile * kTile * (first - start + width)}, a, Written{l},
                Written{faults}, to_int(n), to_int(start), to_int(first), to_int(width),
                to_int(parts));
    }
  };

  const Gathering gathering(a);
  Progress progress("Cholesky factorisation");
  for (std::int64_t start = 0, end = 0; start < n; start = end) {
    // While much is left, several spans are gathered for a deeper product.
    const bool gathers = n - start > 3000 || gathering.is_deep();
    end = std::min(n, start + (gathers ? gathering.block_width(n - start) : span));
    for (std::int64_t first = start; first < end; first += span) {
      const std::int64_t next = std::min(first + span, end);
      factor_span(first, next);
      const auto [from, to] = gathering.after_panel(start, first, next, end);
      multiply_add(block(a, next, n - next, next, to - next),
                   block(l, next, n - next, from, next - from),
                   adjoint(block(l, next, to - next, from, next - from)), -1, 1);
    }
    subtract_gram(block(a, end, n - end, end, n - end), block(l, end, n - end, start, end - start));
    progress.reach(share_factored(end, n));
  }

  for (const int order : fetch<int>(faults, DType::int32)) {
    if (order == 0) continue;
    const std::string complaint =
        text(name, ": ", in_host_language("", "Matrix is not positive definite: "),
             "the leading minor of order ", order, " is not positive definite");
    require_finite(complaint, lower_triangle(given));
    throw LinAlgError(complaint + ". If rounding is the cause, add a little to the diagonal.");
  }
  return l;
}

}  // namespace

Array cholesky(const Array& a, Triangle triangle) {
  const BuildAhead ahead("cholesky", {&a}, [&](auto& like) { cholesky(like[0], triangle); });
  const char* name = in_host_language("chol", "cholesky");
  require_square(name, a);
  if (auto factor = host_lapack::cholesky(a, triangle)) return *factor;
  const Array l = lower_factor(name, as_lower(to_stack(name, a), triangle));
  return from_stack(as_lower(l, triangle), leading_shape(name, a));
}

Array cholesky_solve(const Array& factor, const Array& b, Triangle triangle) {
  require_square("cho_solve", factor);
  const System system = System::of(
      "cho_solve", triangle == Triangle::lower ? factor : conjugate_transpose(factor), b);
  const Array x = solve_triangular(system.a, system.b, Triangle::lower);
  solve_upper(adjoint(system.a), x);
  return system.result(x);
}

Array cholesky_inverse(const Array& factor, Triangle triangle) {
  require_square("chol2inv", factor);
  const Array l =
      to_stack("chol2inv", triangle == Triangle::lower ? factor : conjugate_transpose(factor));
  const Array inverted =
      solve_triangular(l, identity_stack(l, l.extent(1), l.extent(1)), Triangle::lower);
  return from_stack(matmul(conjugate_transpose(inverted), inverted),
                    leading_shape("chol2inv", factor));
}

}  // namespace gpula
