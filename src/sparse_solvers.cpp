// Sparse systems and spectra. R/sparse-factors.R lends the Matrix package's factorisations.

#include "binding.h"
#include "gpula/iterative.hpp"
#include "gpula/sparse_structure.hpp"

namespace gpula::r {
namespace {

// Empty for NULL. The function takes a bare array and returns an array.
LinearMap map_of(SEXP function) {
  if (Rf_isNull(function)) return {};
  return [call = Rcpp::Function(function)](const Array& x) {
    const Rcpp::RObject result = call(Rcpp::RObject(new_object(copy(x))));
    return copy(array_of(result, &x.device()));
  };
}

// A sparse matrix, or the list that as_operator() makes of a function.
LinearOperator operator_of(SEXP object) {
  if (TYPEOF(object) != VECSXP) return from_r(object, Tag<SparseMatrix>{});
  const Rcpp::List parts(object);
  const Array like = array_of(parts["like"]);
  return {from_r(parts["extent"], Tag<Shape>{}), like.dtype(), like.device(),
          map_of(parts["apply"]), map_of(parts["transposed"])};
}

std::optional<LentFactors> factors_from_matrix_package(const SparseMatrix& a, FactorForm form) {
  const Rcpp::RObject found =
      package_function("host_factors")(Rcpp::RObject(to_r(a)), form == FactorForm::cholesky);
  if (found.isNULL()) return std::nullopt;
  const Rcpp::List parts(found);
  const auto order = [&](const char* name) { return astype(array_of(parts[name]), DType::int64); };
  return LentFactors{from_r(parts["lower"], Tag<SparseMatrix>{}),
                     from_r(parts["upper"], Tag<std::optional<SparseMatrix>>{}), order("rows"),
                     order("columns")};
}

Rcpp::List determinant_list(const Determinant& found) {
  return list_of({{"sign", found.sign}, {"logarithm", found.log_modulus}, {"value", found.value}});
}

void define_direct_methods(Routines& routines) {
  using Factors = Rcpp::XPtr<SparseFactors>;
  lend_sparse_solver({[] { return Rcpp::as<bool>(package_function("has_matrix_package")()); },
                      factors_from_matrix_package, false});
  routines.define("sparse_solve",
                  [](const SparseMatrix& a, const Array& b) { return solve(a, b); });
  routines.define("sparse_solve_triangular", [](const SparseMatrix& a, const Array& b, bool upper) {
    return solve_triangular(a, b, upper ? Triangle::upper : Triangle::lower);
  });
  routines.define("sparse_determinant",
                  [](const SparseMatrix& a) { return determinant_list(determinant(a)); });
  routines.define(
      "sparse_factor", [](const std::string& operation, const SparseMatrix& a, bool definite) {
        return Factors(
            new SparseFactors(operation, a, definite ? FactorForm::cholesky : FactorForm::lu));
      });
  // A pointer that was read from a file is null.
  routines.define("factors_are_live", [](SEXP pointer) {
    return TYPEOF(pointer) == EXTPTRSXP && R_ExternalPtrAddr(pointer) != nullptr;
  });
  routines.define("factors_solve",
                  [](SEXP pointer, const Array& b) { return Factors(pointer)->solve(b); });
  routines.define("factors_determinant",
                  [](SEXP pointer) { return determinant_list(Factors(pointer)->determinant()); });
  routines.define("factors_parts", [](SEXP pointer) {
    const LentFactors found = Factors(pointer)->parts();
    Rcpp::List parts = list_of({{"rows", astype(found.rows, DType::r_integer)},
                                {"columns", astype(found.columns, DType::r_integer)}});
    parts.push_back(Rcpp::RObject(to_r(found.lower)), "lower");
    if (found.upper) parts.push_back(Rcpp::RObject(to_r(*found.upper)), "upper");
    return parts;
  });
}

void define_iterative_methods(Routines& routines) {
  using Vector = const std::optional<Array>&;
  routines.define(
      "sparse_iterate", [](SEXP a, const Array& b, Vector guess, const std::string& method,
                           const std::string& preconditioning, SEXP precondition, double tolerance,
                           std::optional<std::int64_t> most, std::int64_t restart) {
        KrylovOptions options;
        options.method = method;
        options.relative_tolerance = tolerance;
        options.most_iterations = most;
        options.restart = restart;
        options.guess = guess;
        options.precondition = map_of(precondition);
        const Solution found = solve_by_named_method(operator_of(a), b, options, preconditioning);
        require_convergence("gpuSolve", found);
        Rcpp::List parts = list_of({{"x", found.x}});
        parts.push_back(static_cast<double>(found.iterations), "iterations");
        parts.push_back(found.residual, "residual");
        parts.push_back(found.method, "method");
        return parts;
      });
  routines.define(
      "sparse_eigen",
      [](SEXP a, std::int64_t count, const std::string& which, double tolerance, std::int64_t most,
         Vector start, std::optional<double> shift, const std::optional<SparseMatrix>& mass) {
        const Eigensystem found =
            leading_eigensystem(operator_of(a), count, wanted_named(which),
                                {tolerance, most, start, shift, std::nullopt, mass});
        return list_of({{"values", found.values}, {"vectors", found.vectors}});
      });
  routines.define("sparse_svd", [](SEXP a, std::int64_t count, double tolerance, std::int64_t most,
                                   Vector start) {
    const Svd found = leading_svd(operator_of(a), count, {tolerance, most, start});
    return list_of({{"d", found.values}, {"u", found.u}, {"v", found.v}});
  });
  routines.define("sparse_lobpcg", [](SEXP a, const Array& start, bool largest,
                                      const std::string& preconditioning, SEXP precondition,
                                      SEXP mass, Vector constraints,
                                      std::optional<double> tolerance, std::int64_t most) {
    const LinearOperator map = operator_of(a);
    LobpcgOptions options{largest,    tolerance, most, std::nullopt, map_of(precondition),
                          constraints};
    if (!Rf_isNull(mass)) options.mass = operator_of(mass);
    if (!options.precondition) options.precondition = preconditioner(map, preconditioning);
    const LobpcgSolution found = lobpcg(map, start, options);
    Rcpp::List parts = list_of({{"values", found.pairs.values}, {"vectors", found.pairs.vectors}});
    parts.push_back(static_cast<double>(found.values.size() - 1), "iterations");
    parts.push_back(Rcpp::wrap(found.residuals.back()), "residuals");
    parts.push_back(found.converged, "converged");
    return parts;
  });
  routines.define("sparse_prcomp", [](const SparseMatrix& a, std::int64_t count, bool centre,
                                      bool scale) {
    const PrincipalComponents found = principal_components(a, count, centre, scale, {}, Dialect::r);
    Rcpp::List parts = list_of({{"sdev", found.deviations},
                                {"rotation", found.rotation},
                                {"center", found.centres},
                                {"scale", found.scales},
                                {"x", found.scores}});
    parts.push_back(found.total_variance, "totalvar");
    return parts;
  });
}

}  // namespace

void define_sparse_solvers(Routines& routines) {
  define_direct_methods(routines);
  define_iterative_methods(routines);
}

}  // namespace gpula::r
