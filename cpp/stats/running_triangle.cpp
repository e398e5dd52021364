// For new rows B, let W = B R^-1, so that [R; B] = [I; W] R. If W is small then [I; W] is well
// conditioned, however ill R is, and so the Cholesky factor C of I + W'W is as accurate as a
// Householder QR's triangle. The new R is C R, and all the work is products and triangular solves.

#include "stats/running_triangle.hpp"

#include <algorithm>
#include <cmath>

#include "factor/qr.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "gemm/gemm.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// The 1-norm of I + W'W bounds its condition number, by which rounding errors are multiplied.
constexpr double kMostGramNorm = 32;
// In epsilons of a column's size. A pivot below this is the rounding error of a dependent column.
constexpr double kLeastPivot = 8;

std::vector<double> of_each_column(Reduction reduction, const Array& stack) {
  return fetch(reduce(reduction, elementwise("abs", {stack}), {Axes{1}, false, false, {}}));
}

// R with no pivot so small that W would be a ratio of rounding errors. Solving by it changes each
// column of B by no more than those errors.
Array with_raised_pivots(const Array& r, const std::vector<double>& sizes) {
  std::vector<double> pivots = fetch(diagonal(r));
  for (std::size_t j = 0; j < pivots.size(); ++j) {
    const double least =
        std::max(kLeastPivot * machine_epsilon(r.dtype()) * sizes[j], smallest_normal(r.dtype()));
    pivots[j] = std::copysign(std::max(std::abs(pivots[j]), least), pivots[j]);
  }
  Array raised = working_copy(r);
  assign(diagonal(raised), send(pivots, {1, r.extent(1)}, r));
  return raised;
}

// Nothing if the rows are too unlike the earlier ones, or near the ends of the type's range.
std::optional<Array> updated_by_gram(const Array& r, const Array& rows) {
  const std::int64_t n = r.extent(2);
  if (r.extent(1) < n || rows.size() == 0) return std::nullopt;
  const std::vector<double> sizes = of_each_column(Reduction::max, r);
  const double least = smallest_safe(r.dtype());
  for (const double size : sizes) {
    if (size != 0 && !(size >= least && size <= 1 / least)) return std::nullopt;
  }

  const Array w_transposed = working_copy(matrix_transpose(rows));
  solve_lower(matrix_transpose(with_raised_pivots(r, sizes)), w_transposed);
  const Array gram = identity_stack(r, n, n);
  multiply_add(gram, w_transposed, matrix_transpose(w_transposed), 1, 1, true);
  const std::vector<double> sums = of_each_column(Reduction::sum, gram);
  for (std::size_t j = 0; j < sums.size(); ++j) {
    // C R leaves a column of zeros as it is, so B's must be zero too.
    if (!(sums[j] <= (sizes[j] == 0 ? 1 : kMostGramNorm))) return std::nullopt;
  }
  return matmul(cholesky(gram, Triangle::upper), r);
}

}  // namespace

void RunningTriangle::add(const Array& rows) {
  if (std::optional<Array> updated = r_ ? updated_by_gram(*r_, rows) : std::nullopt) {
    r_ = std::move(updated);
    return;
  }
  const Array more = factor_r(operation_, rows);
  r_ = r_ ? factor_r(operation_, concatenate({*r_, more}, 1)) : more;
}

}  // namespace gpula
