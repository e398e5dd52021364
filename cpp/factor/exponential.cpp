// The matrix exponential by scaling and squaring with a Pade approximant of degree 13 (Higham,
// 2005), scaled as little as Al-Mohy and Higham (2009) allow.

#include <algorithm>
#include <array>
#include <cmath>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "device/progress.hpp"
#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

constexpr int kDegree = 13;
// The largest norm at which the approximant's backward error is below a double's rounding.
constexpr double kTheta = 5.371920351148152;
// (13!)^2 / (26! 27!), the first coefficient of that error's series, over the unit roundoff.
constexpr double kLeadingError = 0x1p53 / 1.1325077560602111348e35;

ReduceOptions keeping(Axes axes) { return {std::move(axes), true, false, std::nullopt}; }

// Of each matrix. Missing values propagate.
std::vector<double> one_norms(const Array& stack) {
  const Array sums = reduce(Reduction::sum, elementwise("abs", {stack}), keeping({1}));
  return fetch(reduce(Reduction::max, sums, keeping({2})));
}

// One real number for each matrix, to broadcast over it.
Array per_matrix(const std::vector<double>& values, const Array& stack) {
  return send(values, {stack.extent(0), 1, 1}, real_part_of(stack.dtype()), stack.device());
}

Array halved(const Array& stack, std::vector<double> times) {
  for (double& factor : times) factor = std::exp2(-factor);
  return elementwise("multiply", {stack, per_matrix(times, stack)});
}

struct EvenPowers {
  Array second;
  Array fourth;
  Array sixth;

  explicit EvenPowers(const Array& a)
      : second(matmul(a, a)), fourth(matmul(second, second)), sixth(matmul(fourth, second)) {}
};

// The 1-norms of |A|^27, which bound the approximant's error where powers of A itself cancel.
std::vector<double> error_term_norms(const Array& a) {
  const Array sizes = elementwise("abs", {a});
  Array sums = full({a.extent(0), 1, a.extent(2)}, 1, sizes.dtype(), a.device());
  for (int power = 0; power < 2 * kDegree + 1; ++power) sums = matmul(sums, sizes);
  return fetch(reduce(Reduction::max, sums, keeping({2})));
}

// A needless squaring loses digits, and the norms of powers can be far below those of A.
std::vector<double> squaring_counts(const Array& a, const std::vector<double>& norms,
                                    const EvenPowers& powers) {
  // The norm of A always gives enough, and also serves where a power overflowed.
  const auto bounded = [&](double count, std::size_t matrix) {
    const double enough = std::ceil(std::log2(norms[matrix] / kTheta));
    return std::max(0.0, std::fmin(std::ceil(count), enough));
  };
  std::vector<double> counts(norms.size(), 0);
  if (*std::max_element(norms.begin(), norms.end()) <= kTheta) return counts;

  const std::vector<double> fourth = one_norms(powers.fourth);
  const std::vector<double> sixth = one_norms(powers.sixth);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double growth = std::max(std::log2(fourth[i]) / 4, std::log2(sixth[i]) / 6);
    counts[i] = bounded(std::isnan(sixth[i]) ? HUGE_VAL : growth - std::log2(kTheta), i);
  }
  const std::vector<double> terms = error_term_norms(halved(a, counts));
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double excess = kLeadingError * terms[i] / (norms[i] * std::exp2(-counts[i]));
    if (!(excess <= 1)) counts[i] = bounded(counts[i] + std::log2(excess) / (2 * kDegree), i);
  }
  return counts;
}

Array pade_approximant(const Array& a, const EvenPowers& powers) {
  std::array<double, kDegree + 1> b{1};
  for (int k = 1; k <= kDegree; ++k) {
    b[k] = b[k - 1] * (kDegree - k + 1) / (k * (2 * kDegree - k + 1));
  }
  // b[k] I + b[k + 2] A^2 + b[k + 4] A^4 + b[k + 6] A^6, where I has its own coefficient.
  const auto terms = [&](int k, double of_identity) {
    const auto plus = [](const Array& sum, const Array& power, double coefficient) {
      return elementwise("add", {sum, elementwise("multiply", {power, coefficient})});
    };
    const Array identity = eye(a.extent(1), a.extent(1), 0, a.dtype(), a.device());
    const Array low =
        plus(elementwise("multiply", {powers.second, b[k + 2]}), identity, of_identity);
    return plus(plus(low, powers.fourth, b[k + 4]), powers.sixth, b[k + 6]);
  };
  const auto every_other = [&](int k) {
    return elementwise("add", {matmul(powers.sixth, terms(k + 6, 0)), terms(k, b[k])});
  };
  const Array odd = matmul(a, every_other(1));
  const Array even = every_other(0);
  return solve(elementwise("subtract", {even, odd}), elementwise("add", {even, odd}));
}

Array is_triangular(const Array& stack) {
  const auto any = [](const Array& part) { return reduce(Reduction::any, part, keeping({1, 2})); };
  const Array both =
      elementwise("logical_and", {any(lower_triangle(stack, -1)), any(upper_triangle(stack, 1))});
  return elementwise("logical_not", {both});
}

// A triangular matrix's diagonal is known at every stage, which keeps its small elements accurate.
Array squared_back(Array x, const Array& a, const std::vector<double>& counts) {
  const int most = static_cast<int>(*std::max_element(counts.begin(), counts.end()));
  const Array triangular = is_triangular(a);
  const Array wanted = per_matrix(counts, a);
  Progress progress("Matrix exponential");
  for (int done = 0;; ++done) {
    std::vector<double> left = counts;
    for (double& count : left) count = std::max(0.0, count - done);
    const Array known = elementwise("exp", {halved(expand_axis(diagonal(a), 1), left)});
    const Array found = expand_axis(diagonal(x), 1);
    assign(found, elementwise("where", {triangular, known, found}));
    if (done == most) return x;
    x = elementwise("where", {elementwise("greater", {wanted, done}), matmul(x, x), x});
    progress.reach(static_cast<double>(done + 1) / most);
  }
}

Array exponential_of_finite(const Array& a, const std::vector<double>& norms) {
  EvenPowers powers(a);
  const std::vector<double> counts = squaring_counts(a, norms, powers);
  const bool is_scaled = *std::max_element(counts.begin(), counts.end()) > 0;
  const Array scaled = is_scaled ? halved(a, counts) : a;
  // The first powers may have overflowed.
  if (is_scaled) powers = EvenPowers(scaled);
  return squared_back(pade_approximant(scaled, powers), a, counts);
}

Array stack_exponential(const Array& a) {
  if (a.size() == 0) return new_stack(a, a.extent(1), a.extent(2));
  std::vector<double> norms = one_norms(a);
  if (std::all_of(norms.begin(), norms.end(), [](double norm) { return std::isfinite(norm); })) {
    return exponential_of_finite(a, norms);
  }
  const Array finite = elementwise("isfinite", {per_matrix(norms, a)});
  for (double& norm : norms) norm = std::isfinite(norm) ? norm : 0;
  const Array x = exponential_of_finite(elementwise("where", {finite, a, 0}), norms);
  return elementwise("where", {finite, x, std::nan("")});
}

}  // namespace

Array exponential(const Array& a) {
  const BuildAhead ahead("expm", {&a}, [&](auto& like) { exponential(like[0]); });
  require_square("expm", a);
  return from_stack(stack_exponential(to_stack("expm", a)), leading_shape("expm", a));
}

}  // namespace gpula
