// Smoothed aggregation (Vanek, Mandel and Brezina, 1996), on aggregates that ViennaCL finds.

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"
#include "sparse/preconditioners.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kCoarsest = 256;

// A column of Jacobi's weights, damped by Gershgorin's bound so that smoothing cannot diverge.
Array smoothing_weights(const SparseMatrix& a) {
  const Array inverse = inverse_diagonal("amg", a);
  const Array row_norms = expand_axis(sum(magnitudes_of(a), 1), 1);
  return times(inverse, 4 / (3 * largest_magnitude(times(inverse, row_norms))));
}

// The shift lets it serve singular matrices, such as a graph's Laplacian.
LinearMap shifted_inverse(const SparseMatrix& a) {
  const Array dense = to_dense(a);
  const double shift = std::sqrt(machine_epsilon(a.dtype())) * largest_magnitude(a.values());
  assign(diagonal(dense), plus(diagonal(dense), shift));
  return [inverted = inverse(dense)](const Array& b) { return matmul(inverted, b); };
}

}  // namespace

// One V-cycle, with a smoothing step on each side, which keeps it symmetric for CG.
LinearMap multigrid(const SparseMatrix& a) {
  check_interrupt();
  const std::int64_t n = a.extent(0);
  if (n <= kCoarsest) return shifted_inverse(a);
  const Array weights = smoothing_weights(a);
  const std::vector<unsigned> aggregates = viennacl_aggregates(host_rows(a));
  const std::int64_t coarse_size = *std::max_element(aggregates.begin(), aggregates.end()) + 1;
  if (3 * coarse_size > 2 * n) return [weights](const Array& b) { return times(weights, b); };

  const SparseMatrix membership({n, coarse_size}, astype(iota(n + 1, a.device()), DType::int32),
                                send_indices(aggregates, a.device()),
                                full({n}, 1, a.dtype(), a.device()));
  const SparseMatrix smoother = a.with_values(times(a.values(), at_entries(weights, a)));
  const SparseMatrix up = combine("subtract", membership, matmul(smoother, membership));
  const SparseMatrix down = up.transposed();
  return [a, weights, up, down, coarse = multigrid(matmul(down, matmul(a, up)))](const Array& b) {
    const Array first = times(weights, b);
    const Array corrected =
        plus(first, matmul(up, coarse(matmul(down, minus(b, matmul(a, first))))));
    return plus(corrected, times(weights, minus(b, matmul(a, corrected))));
  };
}

}  // namespace gpula
