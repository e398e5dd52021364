#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/condition.hpp"
#include "factor/panels.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "gemm/gemm.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// P A = L U for each matrix of a stack that is not empty.
class Lu {
 public:
  explicit Lu(const Array& a) : factors_(working_copy(a)), n_(a.extent(1)) {
    const std::vector<int> pivots = fetch<int>(eliminate(), DType::int32);
    sources_.resize(a.extent(0) * n_);
    signs_.assign(a.extent(0), 1);
    for (std::int64_t matrix = 0; matrix < a.extent(0); ++matrix) {
      std::int64_t* rows = &sources_[matrix * n_];
      std::iota(rows, rows + n_, 0);
      for (std::int64_t row = 0; row < n_; ++row) {
        const int pivot = pivots[2 * (matrix * n_ + row)];
        std::swap(rows[row], rows[pivot]);
        if (pivot != row) signs_[matrix] *= -1;
      }
    }
  }

  Array pivots() const { return diagonal(factors_); }
  Array permutation_signs() const { return send(signs_, {factors_.extent(0)}, factors_); }

  // The position, from 1, of the first pivot that is zero or not finite; else 0.
  std::int64_t fault() const {
    const std::vector<double> values = fetch(pivots());
    const auto bad = std::find_if(values.begin(), values.end(),
                                  [](double pivot) { return pivot == 0 || !std::isfinite(pivot); });
    return bad == values.end() ? 0 : (bad - values.begin()) % n_ + 1;
  }

  Array solve(const Array& b) const {
    const Array rows = send(sources_, {factors_.extent(0), n_, 1}, b);
    Array x = working_copy(take_along_axis(b, rows, 1));
    solve_lower(factors_, x, Diagonal::unit);
    solve_upper(factors_, x);
    return x;
  }

  // Permuting rows does not change a 1-norm of the inverse, so L U serves for A.
  double reciprocal_condition(const Array& a) const {
    return estimate_reciprocal_condition(a, [&](const Array& x, bool transposed) {
      const Array t = transposed ? matrix_transpose(factors_) : factors_;
      solve_lower(t, x, transposed ? Diagonal::given : Diagonal::unit);
      solve_upper(t, x, transposed ? Diagonal::unit : Diagonal::given);
      return x;
    });
  }

 private:
  // Returns, for each column, the row that it was swapped with and a number of no further use.
  Array eliminate() const {
    constexpr std::int64_t kMostGroups = 256;
    constexpr std::int64_t kMovedColumns = 4;
    constexpr std::int64_t kOfferWords = 4;
    const Array& a = factors_;
    const std::int64_t count = a.extent(0);
    const bool on_cpu = a.device().type == DeviceType::cpu;
    // A CPU's cache holds only a few lines from columns whose distance is a power of two.
    const std::int64_t panel = on_cpu ? 8 : kTile;
    const std::int64_t most_parts = on_cpu ? 1 : ceil_div(kMostGroups, count);
    const auto words = [&](std::int64_t each) {
      return empty({count, each}, DType::int32, a.device());
    };
    Array pivots = words(2 * n_);
    const Array positions = words(n_);
    const Array offers = words(2 * most_parts * kOfferWords);
    const StackProgram program(
        Program("factor/lu.cl").define("PANEL", panel).define("MOVED", kMovedColumns), a, 64);
    const auto factor = [&](std::int64_t first, std::int64_t width) {
      const std::int64_t parts = std::min(most_parts, ceil_div(n_ - first, program.group_size()));
      const std::int64_t steps = parts == 1 ? width + 1 : 1;
      for (std::int64_t step = 0; step <= width; step += steps) {
        program.kernel("eliminate")
            .run({count * parts, n_ * width * steps / parts}, Written{a}, Written{positions},
                 Written{offers}, Written{pivots}, to_int(n_), to_int(first), to_int(width),
                 to_int(parts), to_int(step), to_int(step + steps - 1));
      }
      program.kernel("move_rows")
          .run({count * ceil_div(n_, kMovedColumns), 1000}, Written{a}, positions, pivots,
               to_int(n_), to_int(first), to_int(width));
    };
    const auto update = [&](std::int64_t first, std::int64_t count, std::int64_t end) {
      const std::int64_t next = first + count;
      const Array u = block(a, first, count, next, end - next);
      solve_lower(block(a, first, count, first, count), u, Diagonal::unit);
      multiply_add(block(a, next, n_ - next, next, end - next),
                   block(a, next, n_ - next, first, count), u, -1, 1);
    };
    factor_by_panels("LU factorisation", a, n_, panel, factor, update);
    return pivots;
  }

  Array factors_;
  std::int64_t n_;
  std::vector<std::int64_t> sources_;
  std::vector<double> signs_;
};

void refuse_fault(const char* name, const Array& a, std::int64_t position) {
  if (position == 0) return;
  require_finite(name, a);
  const std::string complaint =
      host().language == Dialect::r
          ? text("system is exactly singular: U[", position, ",", position, "] = 0")
          : text("Singular matrix: pivot ", position - 1, " is zero");
  throw LinAlgError(text(name, ": ", complaint, ". For a least-squares answer, use ",
                         in_host_language("qr.coef(qr(a), b).", "lstsq or pinv.")));
}

Array solve_in_one_launch(const char* name, const Array& a, const std::optional<Array>& b) {
  const std::int64_t columns = b.value_or(a).extent(2);
  Array x = new_stack(a, a.extent(1), columns);
  const Array faults = empty({a.extent(0)}, DType::int32, a.device());
  StackProgram(Program("factor/solve_small.cl"), a, kTile)
      .kernel("solve")
      .run({a.extent(0) * ceil_div(columns, kTile), kTile * kTile * kTile}, a, b.value_or(a),
           Written{x}, Written{faults}, to_int(a.extent(1)), to_int(columns), int{!b});
  for (const int fault : fetch<int>(faults, DType::int32)) refuse_fault(name, a, fault);
  return x;
}

// With no B, inverts.
Array solve_stack(const char* name, const Array& a, const std::optional<Array>& b,
                  double tolerance) {
  const std::int64_t n = a.extent(1);
  if (b.value_or(a).size() == 0) return new_stack(a, n, b.value_or(a).extent(2));
  if (n <= kTile && tolerance <= 0) return solve_in_one_launch(name, a, b);
  const Lu lu(a);
  refuse_fault(name, a, lu.fault());
  if (const double estimate = tolerance > 0 ? lu.reciprocal_condition(a) : 0;
      estimate < tolerance) {
    throw LinAlgError(text(name, ": system is computationally singular: reciprocal condition ",
                           "number = ", estimate, ". Rescale the matrix, or lower the tolerance."));
  }
  return lu.solve(b ? *b : identity_stack(a, n, n));
}

}  // namespace

Array solve(const Array& a, const Array& b, double tolerance) {
  require_square("solve", a);
  const System system = System::of("solve", a, b);
  if (tolerance > 0) require_one_matrix("solve", from_stack(system.a, system.leading));
  return system.result(solve_stack("solve", system.a, system.b, tolerance));
}

Array inverse(const Array& a, double tolerance) {
  const char* name = in_host_language("solve", "inv");
  require_square(name, a);
  if (tolerance > 0) require_one_matrix(name, a);
  return from_stack(solve_stack(name, to_stack(name, a), std::nullopt, tolerance),
                    leading_shape(name, a));
}

Determinant determinant(const Array& a) {
  require_square("determinant", a);
  const Array stack = to_stack("determinant", a);
  const Shape leading = leading_shape("determinant", a);
  const auto constant = [&](int value) { return full(leading, value, stack.dtype(), a.device()); };
  if (stack.size() == 0) return {constant(1), constant(0), constant(1)};

  const Lu lu(stack);
  ReduceOptions along_diagonal;
  along_diagonal.axes = Axes{1};
  const auto fold = [&](Reduction reduction, const Array& terms) {
    return from_stack(reduce(reduction, terms, along_diagonal), leading);
  };
  const Array sign =
      elementwise("multiply", {from_stack(lu.permutation_signs(), leading),
                               fold(Reduction::prod, elementwise("sign", {lu.pivots()}))});
  const Array sizes = elementwise("abs", {lu.pivots()});
  const Array log_modulus = fold(Reduction::sum, elementwise("log", {sizes}));
  // The plain product is the more exact, unless part of it overflowed or underflowed.
  const Array product = fold(Reduction::prod, sizes);
  const Array by_logarithm = elementwise("exp", {log_modulus});
  const Array gap = elementwise("abs", {elementwise("subtract", {product, by_logarithm})});
  const double slack = 1000 * machine_epsilon(stack.dtype());
  const Array agree = elementwise("less", {gap, elementwise("multiply", {by_logarithm, slack})});
  return {sign, log_modulus,
          elementwise("multiply", {sign, elementwise("where", {agree, product, by_logarithm})})};
}

double reciprocal_condition(const Array& a, std::optional<Triangle> triangle) {
  require_one_matrix("rcond", a);
  require_square("rcond", a);
  Array stack = to_stack("rcond", a);
  if (stack.size() == 0) return 1;
  if (triangle) stack = triangle == Triangle::lower ? lower_triangle(stack) : upper_triangle(stack);
  require_finite("rcond", stack);
  if (!triangle) {
    const Lu lu(stack);
    return lu.fault() != 0 ? 0 : lu.reciprocal_condition(stack);
  }
  return estimate_reciprocal_condition(stack, [&](const Array& x, bool transposed) {
    const auto solver = (triangle == Triangle::lower) != transposed ? solve_lower : solve_upper;
    solver(transposed ? matrix_transpose(stack) : stack, x, Diagonal::given);
    return x;
  });
}

}  // namespace gpula
