// Choosing how to solve a sparse system.

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/iterative.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"
#include "sparse/scaling.hpp"

namespace gpula {
namespace {

struct Plan {
  const char* method;
  const char* preconditioner;
};

std::vector<Plan> plans_for(const SparseMatrix& a) {
  std::vector<Plan> plans{{"bicgstab", "ilu0"}, {"gmres", "ilut"}, {"gmres", "none"}};
  const Array signs = elementwise("sign", {diagonal(a)});
  const bool one_sign = std::abs(item(reduce(Reduction::mean, signs)).real()) == 1;
  if (one_sign && is_symmetric(a)) plans.insert(plans.begin(), {"cg", "jacobi"});
  return plans;
}

// Merely computing A x errs by about epsilon |A| |x|. A singular system can meet that bound with a
// huge x, so the residual must also be small beside b.
bool is_as_good_as_rounding_allows(const SparseMatrix& a, const Array& b, const Solution& found) {
  const double epsilon = machine_epsilon(found.x.dtype());
  const auto length = [](const Array& vector) {
    return item(euclidean_norm(reshape(vector, {-1}), 0)).real();
  };
  const Array bound =
      matmul(a.with_values(elementwise("abs", {a.values()})), elementwise("abs", {found.x}));
  return found.residual <= std::min(std::cbrt(epsilon), 4 * epsilon * length(bound) / length(b));
}

Solution try_suitable_methods(const SparseMatrix& given, const Array& b, KrylovOptions options) {
  const SparseMatrix a = checked_operator("solve", given);
  std::optional<Solution> best;
  for (const Plan plan : plans_for(a)) {
    options.method = plan.method;
    try {
      options.precondition = preconditioner(a, plan.preconditioner);
    } catch (const LinAlgError&) {
      continue;
    }
    Solution found = solve_iteratively(a, b, options);
    found.converged = found.converged || is_as_good_as_rounding_allows(a, b, found);
    if (found.converged) return found;
    if (!best || found.residual < best->residual) best = found;
  }
  return best.value();
}

}  // namespace

void require_convergence(std::string_view operation, const Solution& solution) {
  if (solution.converged) return;
  throw LinAlgError(
      text(operation, ": no convergence: ", solution.method, " left a relative ", "residual of ",
           solution.residual, " after ", solution.iterations,
           " iterations. The matrix may be singular, or the solution out of range. If not, give ",
           in_host_language("gpuSolve()", "the solver"),
           " another method or preconditioner, more iterations or a larger tolerance."));
}

Solution solve_by_suitable_method(const SparseMatrix& a, const Array& b, KrylovOptions options) {
  return solve_in_safe_range(a, b, std::move(options), try_suitable_methods);
}

Solution solve_by_named_method(const SparseMatrix& a, const Array& b, KrylovOptions options,
                               std::string_view preconditioner_name) {
  if (preconditioner_name == "none") {
    return options.method == "auto" ? solve_by_suitable_method(a, b, options)
                                    : solve_iteratively(a, b, options);
  }
  const auto solver = [&](const SparseMatrix& matrix, const Array& side, KrylovOptions chosen) {
    chosen.precondition = preconditioner(matrix, preconditioner_name);
    if (chosen.method == "auto") {
      chosen.method = preconditioner_name != "ilut" && is_symmetric(matrix) ? "cg" : "bicgstab";
    }
    return solve_iteratively(matrix, side, chosen);
  };
  return solve_in_safe_range(a, b, std::move(options), solver);
}

Array solve(const SparseMatrix& a, const Array& b) {
  // Up to here, factoring is about as quick as iterating, and works for every matrix.
  constexpr std::int64_t kLargestDense = 2000;
  const std::int64_t n = checked_operator("solve", a).extent(0);
  require_conformable(a.shape(), b.shape());
  const DType dtype = promote(working_dtype("solve", a.values()), working_dtype("solve", b));
  if (n <= kLargestDense) return solve(to_dense(a), b, machine_epsilon(dtype));

  KrylovOptions options;
  options.relative_tolerance = dtype == DType::float64 ? 1e-12 : 1e-6;
  options.most_iterations = std::min<std::int64_t>(2 * n, 20'000);
  options.restart = 60;
  const Array sides = b.rank() == 1 ? expand_axis(b, 1) : b;
  const Array x = empty(sides.shape(), dtype, a.device(), Order::column_major);
  for (std::int64_t column = 0; column < sides.extent(1); ++column) {
    const Solution found = solve_by_suitable_method(a, select(sides, 1, column), options);
    require_convergence("solve", found);
    assign(select(x, 1, column), found.x);
  }
  return b.rank() == 1 ? select(x, 1, 0) : x;
}

}  // namespace gpula
