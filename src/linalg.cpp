// Solvers, decompositions and statistics. Positions count from 1.

#include <map>

#include "binding.h"
#include "gpula/creation.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/norms.hpp"
#include "gpula/statistics.hpp"
#include "gpula/views.hpp"

namespace gpula::r {
namespace {

Triangle triangle_of(bool upper) { return upper ? Triangle::upper : Triangle::lower; }

Rcpp::List svd_list(const Svd& found) {
  return list_of({{"d", found.values}, {"u", found.u}, {"v", found.v}});
}

std::vector<int> counted_from_one(const Array& places) {
  std::vector<int> values(places.size());
  download(places, values.data(), Order::column_major, DType::int32);
  for (int& value : values) ++value;
  return values;
}

void define_kept_factors(Routines& routines) {
  routines.define("lu", [](const Array& a) {
    const Lu found = lu_factor(a);
    Rcpp::List parts = list_of({{"factors", found.factors}});
    parts.push_back(counted_from_one(found.pivots), "perm");
    parts.push_back(counted_from_one(found.rows), "rows");
    return parts;
  });
  routines.define("first_zero_pivot", [](const Array& factors) {
    return static_cast<int>(first_zero_pivot(factors).value_or(-1) + 1);
  });
  routines.define("expand_lu", [](const Array& factors, const Array& rows) {
    const ExplicitLu found = explicit_lu(factors);
    return list_of(
        {{"L", found.l}, {"U", found.u}, {"P", permutation_matrix(rows, factors.dtype())}});
  });
  routines.define("lu_solve", [](const Array& factors, const Array& pivots, const Array& b) {
    return lu_solve(factors, reinterpret(pivots, DType::int32), b);
  });
  routines.define("pivoted_chol", [](const Array& a, double tolerance) {
    const PivotedCholesky found = pivoted_cholesky(a, Triangle::upper, tolerance, Dialect::r);
    Rcpp::List parts = list_of({{"factor", found.factor}});
    parts.push_back(counted_from_one(found.pivots), "pivot");
    parts.push_back(static_cast<int>(item(found.rank).integer()), "rank");
    return parts;
  });
}

void define_solvers(Routines& routines) {
  routines.define("solve", [](const Array& a, const std::optional<Array>& b, double tolerance) {
    return b ? solve(a, *b, tolerance) : inverse(a, tolerance);
  });
  routines.define("solve_triangular", [](const Array& a, const Array& b, bool upper) {
    return solve_triangular(a, b, triangle_of(upper));
  });
  routines.define("chol", [](const Array& a) { return cholesky(a, Triangle::upper); });
  routines.define("chol2inv",
                  [](const Array& factor) { return cholesky_inverse(factor, Triangle::upper); });
  routines.define("determinant", [](const Array& a) {
    const Determinant found = determinant(a);
    return list_of(
        {{"sign", found.sign}, {"logarithm", found.log_modulus}, {"value", found.value}});
  });
  routines.define("rcond", [](const Array& a, std::optional<bool> upper) {
    return reciprocal_condition(a, upper ? std::optional(triangle_of(*upper)) : std::nullopt);
  });
  routines.define("expm", [](const Array& a) { return exponential(a); });
  routines.define("norm", [](const Array& a, const std::string& type) {
    return matrix_norm(a, type, Dialect::r);
  });
}

void define_decompositions(Routines& routines) {
  routines.define("qr", [](const Array& a, double tolerance) {
    const CompactQr found = compact_qr(a, tolerance);
    Rcpp::List parts = list_of({{"qr", found.qr}, {"qraux", found.qraux}});
    std::vector<int> pivot;
    for (const std::int64_t column : found.pivot) pivot.push_back(static_cast<int>(column + 1));
    parts.push_back(static_cast<int>(found.rank), "rank");
    parts.push_back(pivot, "pivot");
    return parts;
  });
  routines.define("triangular_factor", [](const Array& a) { return triangular_factor(a); });
  routines.define("reflectors", [](const Array& compact, const Array& qraux, std::int64_t rank) {
    return compact_reflectors(compact, qraux, rank);
  });
  routines.define("apply_q", [](const Array& reflectors, const Array& b, bool transposed) {
    return apply_q(reflectors, b, transposed);
  });
  routines.define("upper_triangle", [](const Array& a) { return upper_triangle(a); });
  routines.define("eigenvalues", [](const Array& a) { return symmetric_eigenvalues(a); });
  routines.define("eigen", [](const Array& a) {
    const Eigensystem found = symmetric_eigensystem(a);
    return list_of({{"values", found.values}, {"vectors", found.vectors}});
  });
  routines.define("generalised_eigenvalues", [](const Array& a, const Array& b) {
    return generalised_eigenvalues(a, b, Triangle::lower);
  });
  routines.define("generalised_eigen", [](const Array& a, const Array& b) {
    const Eigensystem found = generalised_eigensystem(a, b, Triangle::lower);
    return list_of({{"values", found.values}, {"vectors", found.vectors}});
  });
  routines.define("singular_values", [](const Array& a) { return singular_values(a); });
  routines.define("svd", [](const Array& a, bool complete) { return svd_list(svd(a, complete)); });
  routines.define("truncated_svd", [](const Array& a, std::int64_t rank, std::int64_t oversamples,
                                      int iterations, std::int64_t seed) {
    return svd_list(truncated_svd(a, rank, oversamples, iterations, seed));
  });
}

void define_statistics(Routines& routines) {
  routines.define("covariance", [](const Array& x, const std::optional<Array>& y, bool correlation,
                                   bool ranks, const std::string& use) {
    static const std::map<std::string, MissingRows> uses{
        {"everything", MissingRows::propagate},
        {"all.obs", MissingRows::refuse},
        {"complete.obs", MissingRows::drop_some},
        {"na.or.complete", MissingRows::drop},
        {"pairwise.complete.obs", MissingRows::drop_pairwise}};
    return covariance(x, y, {correlation, ranks, uses.at(use), 1, Dialect::r});
  });
  routines.define("distances", [](const Array& x, const std::optional<Array>& y,
                                  const std::string& method, double power) {
    return distances(x, y, metric_named(method), power, Dialect::r);
  });
}

}  // namespace

void define_linalg(Routines& routines) {
  define_solvers(routines);
  define_kept_factors(routines);
  define_decompositions(routines);
  define_statistics(routines);
}

}  // namespace gpula::r
