// Incomplete factorisations: ViennaCL finds them, and the device applies them.

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"
#include "sparse/preconditioners.hpp"
#include "sparse/triangle.hpp"

namespace gpula {
namespace {

[[noreturn]] void refuse_breakdown(std::string_view name) {
  throw LinAlgError(text("the preconditioner '", name, "' met a pivot that is ",
                         name == "ichol0" ? "not positive" : "zero",
                         ". Use another, or 'none' with GMRES."));
}

SparseMatrix sent_rows(const HostRows& rows, const Array& like) {
  const auto n = static_cast<std::int64_t>(rows.size());
  return {{n, n},
          send_indices(rows.starts, like.device()),
          send_indices(rows.columns, like.device()),
          send(rows.values, {static_cast<std::int64_t>(rows.values.size())}, like)};
}

SparseTriangle checked_triangle(std::string_view name, const SparseMatrix& factor, Triangle side,
                                bool unit_diagonal) {
  SparseTriangle triangle(factor, side, unit_diagonal);
  if (!is_all_finite(factor.values()) || triangle.is_singular()) refuse_breakdown(name);
  return triangle;
}

LinearMap solving_with(SparseTriangle lower, SparseTriangle upper) {
  return [lower = std::move(lower), upper = std::move(upper)](const Array& b) {
    Array x = SparseTriangle::working_copy(b);
    lower.solve(x);
    upper.solve(x);
    return x;
  };
}

// ViennaCL searches rows entry by entry and cannot be interrupted, so long rows would hang it.
void require_short_rows(std::string_view name, const HostRows& a) {
  const auto length = [&](std::size_t row) -> double { return a.starts[row + 1] - a.starts[row]; };
  double steps = 0;
  double longest = 0;
  for (std::size_t row = 0; row < a.size(); ++row) {
    longest = std::max(longest, length(row));
    for (unsigned at = a.starts[row]; at < a.starts[row + 1]; ++at) {
      steps += length(row) * length(a.columns[at]);
    }
  }
  if (steps <= 1e10 + 1e4 * static_cast<double>(a.values.size())) return;
  throw LinAlgError(text("the preconditioner '", name, "' would take too long on rows of up to ",
                         longest, " entries. Use 'jacobi' or 'none'."));
}

// ViennaCL's rule for dropping an entry depends on the scale of its row.
LinearMap thresholded_lu(HostRows a, const Array& like) {
  std::vector<double> sizes(a.size());
  for (std::size_t row = 0; row < a.size(); ++row) {
    for (unsigned at = a.starts[row]; at < a.starts[row + 1]; ++at) {
      sizes[row] = std::max(sizes[row], std::abs(a.values[at]));
    }
    if (sizes[row] == 0) refuse_breakdown("ilut");
    for (unsigned at = a.starts[row]; at < a.starts[row + 1]; ++at) a.values[at] /= sizes[row];
  }
  const std::optional<HostFactors> factors = viennacl_ilut(a);
  if (!factors) refuse_breakdown("ilut");
  const LinearMap solve = solving_with(
      checked_triangle("ilut", sent_rows(factors->lower, like), Triangle::lower, true),
      checked_triangle("ilut", sent_rows(factors->upper, like), Triangle::upper, false));
  return [solve, scales = send(sizes, {static_cast<std::int64_t>(a.size()), 1}, like)](
             const Array& b) { return solve(divided(b, scales)); };
}

}  // namespace

LinearMap incomplete_factorisation(std::string_view name, const SparseMatrix& a) {
  const std::int64_t n = a.extent(0);
  const Array& like = a.values();
  const Array places = astype(iota(n + 1, a.device()), DType::int32);
  const SparseMatrix zero_diagonal(a.shape(), places, all_but_last(places),
                                   full({n}, 0, a.dtype(), a.device()));
  HostRows rows = host_rows(combine("add", a, zero_diagonal, Dialect::r));
  require_short_rows(name, rows);
  if (name == "ilut") return thresholded_lu(std::move(rows), like);
  if (name == "ilu0") {
    const SparseMatrix both = sent_rows(viennacl_ilu0(rows), like);
    return solving_with(checked_triangle(name, both, Triangle::lower, true),
                        checked_triangle(name, both, Triangle::upper, false));
  }
  const SparseMatrix root = band(sent_rows(viennacl_ichol0(rows), like), 0, n);
  return solving_with(checked_triangle(name, root.transposed(), Triangle::lower, false),
                      checked_triangle(name, root, Triangle::upper, false));
}

}  // namespace gpula
