// What is built on LU factors: solutions, inverses, determinants and condition numbers.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/build_ahead.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/condition.hpp"
#include "factor/host_lapack.hpp"
#include "factor/lu.hpp"
#include "factor/refinement.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {

namespace {

// Up to this many right-hand sides are eliminated along with the matrix.
constexpr std::int64_t kMostCarriedSides = 32;

LuFactors getrf_of(const Array& stack) {
  return getrf([&] { return working_copy(stack); }, std::min(stack.extent(1), stack.extent(2)));
}

// Permuting rows does not change a 1-norm of the inverse, so L U serves for A.
double reciprocal_condition_from(const Array& a, const Array& factors) {
  return estimate_reciprocal_condition(a, [&](const Array& x, bool by_adjoint) {
    const GemmOperand t = by_adjoint ? adjoint(factors) : factors;
    solve_lower(t, x, by_adjoint ? kGivenDiagonal : kUnitDiagonal);
    solve_upper(t, x, by_adjoint ? kUnitDiagonal : kGivenDiagonal);
    return x;
  });
}

// `fault` is as in `LuFactors`.
void refuse_fault(const char* name, const Array& a, int fault, NonFinite non_finite) {
  if (fault == 0) return;
  if (non_finite == NonFinite::refuse) require_finite(name, a);
  if (fault < 0) {
    if (!is_all_finite(a)) return;
    throw LinAlgError(text(name, ": elimination overflowed. Scale the matrix down."));
  }
  const std::string complaint =
      host().language == Dialect::r
          ? text("system is exactly singular: U[", fault, ",", fault, "] = 0")
          : text("Singular matrix: pivot ", fault - 1, " is zero");
  throw LinAlgError(text(name, ": ", complaint, ". For a least-squares answer, use ",
                         in_host_language("qr.coef(qr(a), b).", "lstsq or pinv.")));
}

// Each check of the matrix is a wait, so one fault of each kind is enough.
void refuse_faults(const char* name, const Array& a, const std::vector<int>& reports,
                   std::size_t step, NonFinite non_finite) {
  int zero = 0;
  int overflow = 0;
  for (std::size_t at = 0; at < reports.size(); at += step) {
    if (reports[at] > 0 && zero == 0) zero = reports[at];
    if (reports[at] < 0) overflow = reports[at];
  }
  refuse_fault(name, a, zero != 0 ? zero : overflow, non_finite);
}

void require_condition(const char* name, const Array& a, const Array& factors, double tolerance) {
  const double estimate = reciprocal_condition_from(a, factors);
  if (!(estimate < tolerance)) return;
  throw LinAlgError(text(name, ": system is computationally singular: reciprocal condition ",
                         "number = ", estimate, ". Rescale the matrix, or lower the tolerance."));
}

// LAPACK's gesv. With no B, it inverts.
Array solve_stack(const char* name, const Array& a, const std::optional<Array>& b, double tolerance,
                  NonFinite non_finite) {
  const std::int64_t n = a.extent(1);
  if (b.value_or(a).size() == 0) return new_stack(a, n, b.value_or(a).extent(2));
  if (n <= kTile) {
    const SmallSolution found = gesv_small(a, b, tolerance);
    refuse_faults(name, a, found.reports, 2, non_finite);
    if (tolerance > 0 && found.reports[1])
      require_condition(name, a, getrf_of(a).factors, tolerance);
    return found.x;
  }

  const std::int64_t carried = b && b->extent(2) <= kMostCarriedSides ? b->extent(2) : 0;
  std::optional<ConditionScreen> screen;
  if (tolerance > 0) screen.emplace(a);
  const std::int64_t probes = screen ? ConditionScreen::kProbes : 0;
  const LuFactors lu = getrf(
      [&] {
        Array augmented = new_stack(a, n, n + carried + probes);
        assign(block(augmented, 0, n, 0, n), a);
        if (carried > 0) assign(block(augmented, 0, n, n, carried), *b);
        if (screen) assign(block(augmented, 0, n, n + carried, probes), screen->probes());
        return augmented;
      },
      n);
  const Array factors = block(lu.factors, 0, n, 0, n);
  solve_upper(factors, block(lu.factors, 0, n, n, carried + probes));
  Array x =
      carried > 0 ? working_copy(block(lu.factors, 0, n, n, carried)) : take_rows(b, lu.order, a);
  if (carried == 0) {
    solve_lower(factors, x, kUnitDiagonal);
    solve_upper(factors, x);
  }
  const bool is_in_doubt =
      screen && !screen->clears(block(lu.factors, 0, n, n + carried, probes), tolerance);
  refuse_faults(name, a, fetch<int>(lu.faults, DType::int32), 1, non_finite);
  if (is_in_doubt) require_condition(name, a, factors, tolerance);
  return x;
}

// The order of the rows after the swaps, or the order that undoes them.
Array order_after(const Array& pivots, std::int64_t n, bool undoing) {
  const std::vector<std::int64_t> swaps = fetch<std::int64_t>(pivots, DType::int64);
  std::vector<int> order(swaps.size());
  for (std::size_t start = 0; start < swaps.size(); start += n) {
    int* rows = &order[start];
    std::iota(rows, rows + n, 0);
    for (std::int64_t turn = 0; turn < n; ++turn) {
      const std::int64_t row = undoing ? n - 1 - turn : turn;
      const std::int64_t other = swaps[start + row];
      if (other < 0 || other >= n) {
        throw ValueError(text("lu_solve: a pivot is ", other, ", but the rows count from 0 to ",
                              n - 1, ". Give the pivots that lu_factor returned."));
      }
      std::swap(rows[row], rows[other]);
    }
  }
  return upload(order.data(), {pivots.size() / n, n}, DType::int32, Order::row_major,
                pivots.device());
}

}  // namespace

Array solve(const Array& a, const Array& b, double tolerance, NonFinite non_finite) {
  const BuildAhead ahead("solve", {&a, &b},
                         [&](auto& like) { solve(like[0], like[1], tolerance, non_finite); });
  require_square("solve", a);
  const System system = System::of("solve", a, b);
  if (tolerance > 0) require_one_matrix("solve", from_stack(system.a, system.leading));
  if (auto x = host_lapack::solve(system, tolerance)) return *x;
  if (system.b.size() > 0 && suits_refinement(system.a, system.b)) {
    if (auto x = refined_solution(system.a, system.b, tolerance)) return system.result(*x);
  }
  return system.result(solve_stack("solve", system.a, system.b, tolerance, non_finite));
}

Array inverse(const Array& a, double tolerance, NonFinite non_finite) {
  const BuildAhead ahead("inverse", {&a},
                         [&](auto& like) { inverse(like[0], tolerance, non_finite); });
  const char* name = in_host_language("solve", "inv");
  require_square(name, a);
  if (tolerance > 0) require_one_matrix(name, a);
  if (auto x = host_lapack::inverse(a, tolerance)) return *x;
  return from_stack(solve_stack(name, to_stack(name, a), std::nullopt, tolerance, non_finite),
                    leading_shape(name, a));
}

Lu lu_factor(const Array& a) {
  const BuildAhead ahead("lu", {&a}, [&](auto& like) { lu_factor(like[0]); });
  const char* name = in_host_language("lu", "lu_factor");
  const Array stack = to_stack(name, a);
  const Shape leading = leading_shape(name, a);
  const std::int64_t m = stack.extent(1);
  const Array unmoved =
      astype(broadcast_to(iota(m, a.device()), {stack.extent(0), m}), DType::int32);
  const LuFactors lu =
      stack.size() > 0 ? getrf_of(stack) : LuFactors{copy(stack), unmoved, unmoved, unmoved};
  return {from_stack(lu.factors, leading),
          from_stack(slice(lu.pivots, 1, 0, std::min(m, stack.extent(2))), leading),
          from_stack(lu.order, leading)};
}

Array lu_solve(const Array& factors, const Array& pivots, const Array& b,
               Transposition transposition) {
  require_square("lu_solve", factors);
  require_same_device("lu_solve", factors, pivots);
  Shape shape(factors.shape().begin(), factors.shape().end() - 1);
  if (!is_integer(pivots.dtype()) || pivots.shape() != shape) {
    throw ValueError(text("lu_solve: factors of ", describe(factors.shape()),
                          " need integer pivots of ", describe(shape), ", not ",
                          host_name_of(pivots.dtype()), " of ", describe(pivots.shape())));
  }
  const System system = System::of("lu_solve", factors, b);
  if (system.b.size() == 0) return system.result(copy(system.b));
  const std::int64_t n = factors.extent(-1);
  shape = system.leading;
  shape.push_back(n);
  const bool is_plain = transposition == Transposition::none;
  const Array order = order_after(broadcast_to(pivots, shape), n, !is_plain);
  const GemmOperand t(is_plain ? system.a : matrix_transpose(system.a),
                      transposition == Transposition::adjoint);
  const Array x = is_plain ? take_rows(system.b, order, system.b) : working_copy(system.b);
  solve_lower(t, x, is_plain ? kUnitDiagonal : kGivenDiagonal);
  solve_upper(t, x, is_plain ? kGivenDiagonal : kUnitDiagonal);
  return system.result(is_plain ? x : take_rows(x, order, x));
}

Determinant determinant(const Array& a) {
  const BuildAhead ahead("determinant", {&a}, [&](auto& like) { determinant(like[0]); });
  require_square("determinant", a);
  if (auto found = host_lapack::determinant(a)) return *found;
  const Array stack = to_stack("determinant", a);
  const Shape leading = leading_shape("determinant", a);
  const DType real = real_part_of(stack.dtype());
  if (stack.size() == 0) {
    return {full(leading, 1, stack.dtype(), a.device()), full(leading, 0, real, a.device()),
            full(leading, 1, stack.dtype(), a.device())};
  }
  const LuFactors lu = getrf_of(stack);
  ReduceOptions along_diagonal;
  along_diagonal.axes = Axes{1};
  const auto fold = [&](Reduction reduction, const Array& terms) {
    return from_stack(reduce(reduction, terms, along_diagonal), leading);
  };
  const Array pivots = diagonal(lu.factors);
  const Array stayed = elementwise("equal", {lu.pivots, iota(stack.extent(1), a.device())});
  const Array terms = elementwise("where", {stayed, pivots, elementwise("negative", {pivots})});
  return {fold(Reduction::prod, elementwise("sign", {terms})),
          fold(Reduction::sum, elementwise("log", {elementwise("abs", {pivots})})),
          fold(Reduction::prod, terms)};
}

double reciprocal_condition(const Array& a, std::optional<Triangle> triangle) {
  require_one_matrix("rcond", a);
  require_square("rcond", a);
  Array stack = to_stack("rcond", a);
  if (stack.size() == 0) return 1;
  if (triangle) stack = triangle == Triangle::lower ? lower_triangle(stack) : upper_triangle(stack);
  require_finite("rcond", stack);
  if (!triangle) {
    const LuFactors lu = getrf_of(stack);
    return item(lu.faults).integer() != 0 ? 0 : reciprocal_condition_from(stack, lu.factors);
  }
  return estimate_reciprocal_condition(stack, [&](const Array& x, bool by_adjoint) {
    const auto solver = (triangle == Triangle::lower) != by_adjoint ? solve_lower : solve_upper;
    solver(by_adjoint ? adjoint(stack) : stack, x, kGivenDiagonal);
    return x;
  });
}

}  // namespace gpula
