// Cholesky with diagonal pivoting, for semidefinite matrices (LAPACK's pstrf).

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/group_check.hpp"
#include "device/progress.hpp"
#include "factor/hermitian.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/indexing.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kPivotedPanel = 32;
// How often the host asks whether every matrix has reached its rank.
constexpr std::int64_t kColumnsBetweenLooks = 8 * kPivotedPanel;

PivotedCholesky factor_in_place(const Array& a, double tolerance);

// The side exceeds a group, and the rank is exact.
bool pivots_correctly(const Device& device) {
  constexpr std::int64_t kSide = 263;
  constexpr std::int64_t kRank = 5;
  const std::vector<double> x = check_values(kSide * kRank);
  const auto dot = [](const double* u, const double* v) {
    double sum = 0;
    for (std::int64_t k = 0; k < kRank; ++k) sum += u[k] * v[k];
    return sum;
  };
  std::vector<double> a(kSide * kSide);
  for (std::int64_t at = 0; at < kSide * kSide; ++at) {
    a[at] = dot(&x[at / kSide * kRank], &x[at % kSide * kRank]);
  }
  const PivotedCholesky found =
      factor_in_place(matrix_transpose(send(a, {1, kSide, kSide}, DType::float32, device)), 0.5);
  const std::vector<double> l = fetch(found.factor);
  for (std::int64_t at = 0; at < kSide * kSide; ++at) {
    const double product = dot(&l[at / kSide * kSide], &l[at % kSide * kSide]);
    if (!(std::abs(product - a[at]) < 0.01)) return false;
  }
  return item(found.rank).integer() == kRank;
}

const GroupCheck kPivotedCholeskyCheck{"pivoted Cholesky", pivots_correctly};

// Leaves A - L L' in `a`, and gives L with its rows still in the order of A's.
PivotedCholesky factor_in_place(const Array& a, double tolerance) {
  const Device& device = a.device();
  const std::int64_t count = a.extent(0);
  const std::int64_t n = a.extent(1);
  PivotedCholesky found{zero_stack(a, n, n), empty({count, n}, DType::int32, device),
                        full({count}, 0, DType::int32, device)};
  if (a.size() == 0) return found;
  const Array places = empty({count, n}, DType::int32, device);
  const Array remaining = empty({count, n}, real_part_of(a.dtype()), device);
  const StackKernel pstf2 =
      StackProgram(Program("factor/pivoted_cholesky.cl").define("PANEL", kPivotedPanel), a,
                   kPivotedCholeskyCheck)
          .kernel("factor_panel");
  Progress progress("Pivoted Cholesky factorisation");
  for (std::int64_t first = 0; first < n; first += kPivotedPanel) {
    const std::int64_t end = std::min(n, first + kPivotedPanel);
    pstf2.run({count, n * kPivotedPanel * kPivotedPanel}, a, Written{found.factor},
              Written{found.pivots}, Written{places}, Written{remaining}, Written{found.rank},
              to_int(n), to_int(first), to_int(end), Scalar(tolerance));
    const Array panel = block(found.factor, 0, n, first, end - first);
    multiply_add(a, panel, adjoint(panel), -1, 1, true);
    progress.reach(static_cast<double>(end) / static_cast<double>(n));
    if (end % kColumnsBetweenLooks != 0) continue;
    const std::vector<int> ranks = fetch<int>(found.rank, DType::int32);
    if (*std::max_element(ranks.begin(), ranks.end()) < end) break;
  }
  return found;
}

std::vector<double> largest_elements(const Array& stack) {
  return fetch(reduce(Reduction::max, elementwise("abs", {stack}), {Axes{1, 2}, false, false, {}}));
}

// What a semidefinite matrix leaves over is no larger than the tolerance, but for rounding.
void require_small_remainder(const char* name, const Array& given, const Array& remainder,
                             double tolerance) {
  if (given.size() == 0) return;
  const std::vector<double> sizes = largest_elements(given);
  const std::vector<double> left = largest_elements(remainder);
  const double epsilon = machine_epsilon(real_part_of(given.dtype()));
  const double rounding = std::sqrt(epsilon) + epsilon * static_cast<double>(given.extent(1));
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!std::isfinite(sizes[i])) require_finite(name, given);
    if (left[i] <= std::max(tolerance, 0.0) + rounding * sizes[i]) continue;
    throw LinAlgError(text(name, ": Matrix is not positive semidefinite: its factor misses an ",
                           "element by ", left[i],
                           ". If noise is the cause, raise the tolerance."));
  }
}

}  // namespace

PivotedCholesky pivoted_cholesky(const Array& a, Triangle triangle, double tolerance,
                                 Dialect dialect) {
  const char* name = in_host_language("chol", "pivoted_cholesky");
  require_square(name, a);
  if (std::isnan(tolerance)) throw ValueError(text(name, ": 'tol' must be a number, not NaN"));
  const Array whole = hermitian_from(to_stack(name, a), triangle);
  const Array remainder = working_copy(whole);
  const PivotedCholesky found = factor_in_place(remainder, tolerance);
  if (dialect == Dialect::numpy) require_small_remainder(name, whole, remainder, tolerance);
  const Array l = take_along_axis(found.factor, expand_axis(found.pivots, 2), 1);
  const Shape leading = leading_shape(name, a);
  return {from_stack(triangle == Triangle::lower ? l : conjugate_transpose(l), leading),
          from_stack(found.pivots, leading), from_stack(found.rank, leading)};
}

}  // namespace gpula
