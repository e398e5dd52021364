#include <algorithm>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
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

Array as_lower(const Array& matrices, Triangle triangle) {
  return triangle == Triangle::lower ? matrices : matrix_transpose(matrices);
}

Array lower_factor(const char* name, const Array& given) {
  const std::int64_t n = given.extent(1);
  if (given.size() == 0) return new_stack(given, n, n);
  const Array a = n <= kTile ? given : working_copy(given);
  Array l = n <= kTile ? new_stack(a, n, n) : zero_stack(a, n, n);
  const Array faults = empty({a.extent(0)}, DType::int32, a.device());
  const StackKernel potf2 = StackProgram(Program("factor/cholesky.cl"), a).kernel("factor_columns");
  const auto factor = [&](std::int64_t first, std::int64_t count) {
    const std::int64_t chunks = std::max<std::int64_t>(1, ceil_div(n - first - count, kTile));
    potf2.run({a.extent(0) * chunks, kTile * kTile * kTile}, a, Written{l}, Written{faults},
              to_int(n), to_int(first), to_int(count), to_int(chunks));
  };
  const auto update = [&](std::int64_t first, std::int64_t count, std::int64_t end) {
    const std::int64_t next = first + count;
    multiply_add(block(a, next, n - next, next, end - next), block(l, next, n - next, first, count),
                 matrix_transpose(block(l, next, end - next, first, count)), -1, 1, end == n);
  };
  factor_by_panels("Cholesky factorisation", a, n, kTile, factor, update);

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
  const char* name = in_host_language("chol", "cholesky");
  require_square(name, a);
  const Array l = lower_factor(name, as_lower(to_stack(name, a), triangle));
  return from_stack(as_lower(l, triangle), leading_shape(name, a));
}

Array cholesky_solve(const Array& factor, const Array& b, Triangle triangle) {
  require_square("cho_solve", factor);
  const System system = System::of("cho_solve", as_lower(factor, triangle), b);
  const Array x = solve_triangular(system.a, system.b, Triangle::lower);
  solve_upper(matrix_transpose(system.a), x);
  return system.result(x);
}

Array cholesky_inverse(const Array& factor, Triangle triangle) {
  require_square("chol2inv", factor);
  const Array l = to_stack("chol2inv", as_lower(factor, triangle));
  const Array inverted =
      solve_triangular(l, identity_stack(l, l.extent(1), l.extent(1)), Triangle::lower);
  return from_stack(matmul(matrix_transpose(inverted), inverted),
                    leading_shape("chol2inv", factor));
}

}  // namespace gpula
