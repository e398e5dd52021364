// Choosing how to solve a sparse system.

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/random.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"
#include "sparse/direct.hpp"
#include "sparse/scaling.hpp"

namespace gpula {
namespace {

struct Plan {
  const char* method;
  const char* preconditioner;
};

/// How long to try one plan.
struct Patience {
  std::int64_t most_iterations;
  /// In each stretch of so many, the residual must fall a hundredfold on average.
  std::int64_t trial_iterations;
};

struct Goal {
  /// The right-hand side.
  Array column;
  double tolerance = 0;
  std::optional<Array> guess = std::nullopt;
};

struct GivenUp {};

// On a mesh, iteration takes some multiple of the root of the size. Beyond that a factorisation is
// the better bet, unless the matrix is too large and too well connected for one.
Patience patience_for(const SparseMatrix& a) {
  const std::int64_t n = a.extent(0);
  const auto root = static_cast<std::int64_t>(std::sqrt(n));
  if (!can_factor(n) || (n > 100'000 && a.entries() > 6 * n)) return {60'000, 15'000};
  return {40 * root + 500, 3 * root + 100};
}

/// Solves for one column by Krylov's methods, as the proposals of a refinement.
class IterativeCorrections {
 public:
  /// `inner` holds the method and the balanced matrix's preconditioner.
  IterativeCorrections(Balanced system, KrylovOptions inner, Patience patience)
      : system_(std::move(system)), inner_(std::move(inner)), patience_(patience) {}

  /// Its `residual` is left to the caller.
  Solution solve(const Goal& goal) const {
    const double epsilon = machine_epsilon(goal.column.dtype());
    std::int64_t iterations = 0;
    const auto correct = [&](const Array& residual, double reduction) -> std::optional<Array> {
      if (iterations >= patience_.most_iterations) return std::nullopt;
      KrylovOptions options = inner_;
      options.relative_tolerance = std::clamp(reduction, std::pow(epsilon, 0.6), 0.01);
      options.most_iterations = patience_.most_iterations - iterations;
      const std::int64_t first = iterations;
      double best = 1;
      options.on_estimate = [&](double estimate) {
        best = std::min(best, estimate);
        const std::int64_t stretches = (iterations++ - first) / patience_.trial_iterations;
        if (best > std::pow(0.01, stretches)) throw GivenUp();
      };
      try {
        const Solution found = solve_iteratively(system_.matrix, residual, options);
        if (found.residual < 1) return as_columns(found.x);
      } catch (const GivenUp&) {
        return std::nullopt;
      }
      return std::nullopt;
    };
    const Refined found =
        refined_solution(system_, goal.column, correct, goal.tolerance, goal.guess);
    // A singular system can have a small backward error, with a huge x.
    const bool converged = found.is_exact_by_rows && is_all_finite(found.x) &&
                           found.unexplained <= std::max(std::cbrt(epsilon), 4 * goal.tolerance);
    return {select(found.x, 1, 0), converged, iterations, NAN, inner_.method};
  }

 private:
  Balanced system_;
  KrylovOptions inner_;
  Patience patience_;
};

// A graph's Laplacian can have nearly dense factors, and then CG converges fast. What it leaves of
// a random vector lies in the null space, and shows at once that a Hermitian system is unsolvable.
void refuse_if_inconsistent(const SparseMatrix& a, const Goal& goal) {
  const Balanced system = balanced(a, Balancing::by_diagonal);
  const double epsilon = machine_epsilon(a.dtype());
  Array v = ensure_dtype(Generator(0).normal({a.extent(0)}, real_part_of(a.dtype()), a.device()),
                         a.dtype());
  const auto rounding = [&] { return times(matmul(system.magnitudes, absolute(v)), epsilon); };
  KrylovOptions options;
  options.method = "cg";
  options.most_iterations = 500;
  options.precondition = preconditioner(system.matrix, "jacobi");
  for (const double reduction : {std::pow(epsilon, 0.6), 0.0}) {
    options.relative_tolerance = reduction;
    options.absolute_tolerance = length_of(rounding()) / 4;
    const Solution found = solve_iteratively(system.matrix, matmul(system.matrix, v), options);
    if (!found.converged) return;
    v = minus(v, found.x);
  }
  const double floor = std::sqrt(epsilon) * largest_magnitude(v);
  v = elementwise("where", {elementwise("greater", {absolute(v), floor}), v, 0});
  const Array misses = absolute(matmul(system.matrix, v));
  if (holds_any(elementwise("greater", {misses, times(rounding(), 4)}))) return;
  const Array b = times(divided(goal.column, binary_scale(goal.column, {0})), system.row_scales);
  const double share = std::max(std::sqrt(epsilon), goal.tolerance);
  if (largest_magnitude(overlaps(as_columns(v), b)) > share * length_of(v) * length_of(b)) {
    refuse_singular_sparse("solve", "b has a part in its null space");
  }
}

/// Goes through the plans that suit a matrix, and keeps to the first that works.
class SuitableIteration {
 public:
  SuitableIteration(const SparseMatrix& a, Patience patience, std::int64_t restart,
                    bool is_last_hope)
      : a_(a), patience_(patience), restart_(restart) {
    if (hermitian_diagonal_sign(a) != 0) {
      plans_ = {{"cg", "jacobi"}, {"minres", "none"}};
    } else {
      plans_ = {{"bicgstab", "jacobi"}};
    }
    // Factoring a small matrix, or one as sparse as a chain, is quicker than trying on.
    constexpr std::int64_t kLargestForOnePlan = 4000;
    if (!is_last_hope && (a.extent(0) <= kLargestForOnePlan || a.entries() <= 3 * a.extent(0))) {
      plans_.resize(1);
      return;
    }
    const bool is_real = !holds_complex(a.values());
    if (is_real) plans_.push_back({"bicgstab", "ilu0"});
    if (is_real && is_last_hope) plans_.push_back({"gmres", "ilut"});
    plans_.push_back({"gmres", "none"});
  }

  /// If none converges, the last attempt.
  Solution solve(const Goal& goal) {
    Solution found{times(select(goal.column, 1, 0), 0), false, 0, NAN, "gmres"};
    for (; next_ < plans_.size(); ++next_, current_.reset()) {
      if (!current_ && !start(plans_[next_])) continue;
      found = current_->solve(goal);
      if (found.converged) break;
      if (found.method == "cg" && plans_.size() > 1) refuse_if_inconsistent(a_, goal);
    }
    return found;
  }

 private:
  bool start(Plan plan) {
    KrylovOptions inner;
    inner.method = plan.method;
    inner.restart = restart_;
    const bool is_symmetric = inner.method == "cg" || inner.method == "minres";
    const Balanced system =
        balanced(a_, is_symmetric ? Balancing::by_diagonal : Balancing::by_sums);
    if (inner.method == "minres" && !gpula::is_symmetric(system.matrix)) return false;
    try {
      inner.precondition = preconditioner(system.matrix, plan.preconditioner);
    } catch (const LinAlgError&) {
      return false;
    }
    current_.emplace(system, inner, patience_);
    return true;
  }

  SparseMatrix a_;
  Patience patience_;
  std::int64_t restart_;
  std::vector<Plan> plans_;
  std::size_t next_ = 0;
  std::optional<IterativeCorrections> current_;
};

// Checks the system and the options, and measures the residual that `solver` leaves.
Solution solve_by_rows(const SparseMatrix& given, const Array& right_side, KrylovOptions options,
                       const std::function<Solution(const SparseMatrix&, const Goal&)>& solver) {
  options.method = "gmres";
  require_sensible(options);
  require_square_shape("solve", given.shape());
  const SparseMatrix a = prepared("solve", given, right_side.dtype()).matrix.value();
  const auto checked = [&](const char* name, const Array& vector) {
    return ensure_dtype(checked_vector("solve", name, vector, a.extent(0), a.device()), a.dtype());
  };
  const Array b = checked("b", right_side);
  const double largest = largest_magnitude(b);
  if (largest == 0) return {copy(b), true, 0, 0, "cg"};
  Goal goal{as_columns(b),
            std::max(options.relative_tolerance, options.absolute_tolerance / length_of(b))};
  if (options.guess) goal.guess = as_columns(checked("x0", *options.guess));
  Solution found = solver(a, goal);
  const auto shrunk = [&](const Array& vector) {
    return divided(vector, std::max(largest, smallest_normal(b.dtype())));
  };
  found.residual = length_of(minus(shrunk(b), shrunk(matmul(a, found.x)))) / length_of(shrunk(b));
  return found;
}

Patience patience_given(const KrylovOptions& options, Patience usual) {
  return options.most_iterations ? Patience{*options.most_iterations, *options.most_iterations}
                                 : usual;
}

Solution solve_with_preconditioner(const SparseMatrix& given, const Array& b,
                                   const KrylovOptions& options, std::string_view name) {
  return solve_by_rows(given, b, options, [&](const SparseMatrix& a, const Goal& goal) {
    const bool is_named = name != "none";
    const bool for_cg = is_named && name != "ilut" && is_symmetric(a);
    const Balanced system = balanced(a, Balancing::none);
    KrylovOptions inner;
    inner.method = for_cg ? "cg" : "bicgstab";
    inner.precondition = is_named ? preconditioner(given, name) : options.precondition;
    const std::int64_t most = 20 * a.extent(0);
    return IterativeCorrections(system, inner, patience_given(options, {most, most})).solve(goal);
  });
}

Solution least_squares_as_solution(const LinearOperator& a, const Array& b,
                                   const KrylovOptions& options) {
  LsqrOptions chosen;
  chosen.matrix_tolerance = chosen.side_tolerance = options.relative_tolerance;
  chosen.most_condition = 0;
  chosen.most_iterations = options.most_iterations.value_or(10 * a.shape[1] + 10);
  chosen.guess = options.guess;
  const LsqrSolution found = solve_least_squares(a, b, chosen);
  const double size = length_of(reshape(b, {b.size()}));
  return {found.x, found.reason<6, found.iterations, size> 0 ? found.residual / size : 0, "lsqr"};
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

Solution solve_by_suitable_method(const SparseMatrix& given, const Array& b,
                                  KrylovOptions options) {
  return solve_by_rows(given, b, options, [&](const SparseMatrix& a, const Goal& goal) {
    const bool may_factor = !options.most_iterations && can_factor(a.extent(0));
    Solution found =
        SuitableIteration(a, patience_given(options, patience_for(a)), options.restart, !may_factor)
            .solve(goal);
    if (found.converged || !may_factor) return found;
    return Solution{select(solve_directly("solve", a, goal.column), 1, 0), true, 0, 0, "direct"};
  });
}

Solution solve_by_named_method(const LinearOperator& a, const Array& b, KrylovOptions options,
                               std::string_view name) {
  const bool is_plain = name == "none" && !options.precondition;
  if (options.method == "lsqr") {
    if (!is_plain) throw ValueError("lsqr takes no preconditioner");
    return least_squares_as_solution(a, b, options);
  }
  if (options.method == "auto" && a.matrix) {
    return is_plain ? solve_by_suitable_method(*a.matrix, b, options)
                    : solve_with_preconditioner(*a.matrix, b, options, name);
  }
  if (options.method == "auto") {
    require_square_shape("solve", a.shape);
    options.method = is_plain && is_hermitian(prepared("solve", a)) ? "minres" : "gmres";
  }
  if (name == "none") return solve_iteratively(a, b, options);
  const auto solver = [&](const LinearOperator& scaled, const Array& side, KrylovOptions chosen) {
    chosen.precondition = preconditioner(scaled, name);
    return solve_iteratively(scaled, side, chosen);
  };
  return solve_in_safe_range(a, b, std::move(options), solver);
}

Array solve(const SparseMatrix& given, const Array& b) {
  const SparseMatrix square = checked_square("solve", given);
  const Array checked = checked_sides("solve", square, b);
  const SparseMatrix a = in_dtype(square, promote(square.dtype(), checked.dtype()));
  const Array sides = ensure_dtype(checked, a.dtype());
  const std::int64_t n = a.extent(0);
  const std::int64_t width = sides.extent(1);
  if (sides.size() == 0) return empty(b.shape(), a.dtype(), a.device());
  require_no_empty_line("solve", a);
  if (is_cheap_to_factor(a)) return shaped_like(b, solve_directly("solve", a, sides));

  const Patience patience = patience_for(a);
  SuitableIteration iteration(a, patience, 60, !can_factor(n));
  const Array x = empty(sides.shape(), a.dtype(), a.device(), Order::column_major);
  for (std::int64_t column = 0; column < width; ++column) {
    Solution found = iteration.solve({slice(sides, 1, column, 1)});
    // Many columns repay a factorisation.
    const bool is_slow = found.iterations * (width - column - 1) > 10 * patience.most_iterations;
    if ((!found.converged || is_slow) && can_factor(n)) {
      return shaped_like(b, solve_directly("solve", a, sides));
    }
    if (!found.converged) {
      throw LinAlgError(
          text("solve: no convergence by iteration. The matrix may be singular. If not, install ",
               in_host_language("the Matrix package", "SciPy"), " for a direct method."));
    }
    assign(select(x, 1, column), found.x);
  }
  return shaped_like(b, x);
}

}  // namespace gpula
