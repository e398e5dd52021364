// Sparse matrices. In R one is an object with the slots `extent`, `starts`, `columns` and
// `values`, which is all that is saved; the core's matrix rides on the handle of `values`.

#include "binding.h"
#include "gpula/iterative.hpp"
#include "gpula/views.hpp"

namespace gpula::r {
namespace {

SEXP slot_of(SEXP object, const char* name) { return Rf_getAttrib(object, Rf_install(name)); }

SEXP index_object(const Array& indices) {
  return new_object(reinterpret(indices, DType::r_integer));
}

std::vector<std::int64_t> fetched_indices(SEXP object) {
  const Array array = array_of(object);
  std::vector<std::int64_t> indices(array.size());
  download(array, indices.data(), Order::row_major, DType::int64);
  return indices;
}

HostIndices view_of(const std::vector<std::int64_t>& indices) {
  return {indices.data(), static_cast<std::int64_t>(indices.size())};
}

void define_sparse_algebra(Routines& routines) {
  routines.define("sparse_from_entries", [](const Shape& shape, const Shape& rows,
                                            const Shape& columns, const Array& values) {
    return SparseMatrix::from_entries(shape, view_of(rows), view_of(columns), values);
  });
  routines.define("sparse_from_dense", [](const Array& a) { return SparseMatrix::from_dense(a); });
  routines.define("sparse_to_dense",
                  [](const SparseMatrix& a) { return to_dense(a, Order::column_major); });
  routines.define("sparse_to_device", [](const SparseMatrix& a, const Device* device) {
    return to_device(a, *device);
  });
  routines.define("sparse_with_values",
                  [](const SparseMatrix& a, const Array& values) { return a.with_values(values); });
  routines.define("sparse_at_entries",
                  [](const Array& dense, const SparseMatrix& a) { return at_entries(dense, a); });
  routines.define("sparse_transpose", [](const SparseMatrix& a) { return a.transposed(); });
  routines.define("sparse_diagonal", [](const SparseMatrix& a) { return diagonal(a); });
  routines.define("sparse_is_symmetric", [](const SparseMatrix& a) { return is_symmetric(a); });
  routines.define("sparse_sums",
                  [](const SparseMatrix& a, int axis) { return sum(a, axis, Dialect::r); });
  routines.define("sparse_combine",
                  [](const std::string& operation, const SparseMatrix& a, const SparseMatrix& b) {
                    return combine(operation, a, b, Dialect::r);
                  });
  routines.define("sparse_times_sparse", [](const SparseMatrix& a, const SparseMatrix& b) {
    return matmul(a, b, Dialect::r);
  });
  routines.define("sparse_times_dense",
                  [](const SparseMatrix& a, const Array& b) { return matmul(a, b, Dialect::r); });
  routines.define("dense_times_sparse",
                  [](const Array& a, const SparseMatrix& b) { return matmul(a, b, Dialect::r); });
}

void define_iterative_methods(Routines& routines) {
  routines.define("sparse_solve",
                  [](const SparseMatrix& a, const Array& b) { return solve(a, b); });
  routines.define("sparse_iterate",
                  [](const SparseMatrix& a, const Array& b, const std::optional<Array>& guess,
                     const std::string& method, const std::string& preconditioning,
                     double tolerance, std::optional<std::int64_t> most, std::int64_t restart) {
                    KrylovOptions options;
                    options.method = method;
                    options.relative_tolerance = tolerance;
                    options.most_iterations = most;
                    options.restart = restart;
                    options.guess = guess;
                    const Solution found = solve_by_named_method(a, b, options, preconditioning);
                    require_convergence("gpuSolve", found);
                    Rcpp::List parts = list_of({{"x", found.x}});
                    parts.push_back(static_cast<double>(found.iterations), "iterations");
                    parts.push_back(found.residual, "residual");
                    parts.push_back(found.method, "method");
                    return parts;
                  });
  routines.define("sparse_eigen", [](const SparseMatrix& a, std::int64_t count,
                                     const std::string& which, double tolerance,
                                     std::int64_t most) {
    const Eigensystem found = leading_eigensystem(a, count, wanted_named(which), {tolerance, most});
    return list_of({{"values", found.values}, {"vectors", found.vectors}});
  });
  routines.define("sparse_svd", [](const SparseMatrix& a, std::int64_t count, double tolerance,
                                   std::int64_t most) {
    const Svd found = leading_svd(a, count, {tolerance, most});
    return list_of({{"d", found.values}, {"u", found.u}, {"v", found.v}});
  });
}

}  // namespace

// What was read from a file is checked like any other data.
SparseMatrix from_r(SEXP object, Tag<SparseMatrix> /*type*/) {
  if (SEXP values = slot_of(object, "values"); !is_on_device(values)) {
    Rf_setAttrib(object, Rf_install("values"), Rcpp::Shield<SEXP>(new_object(array_of(values))));
  }
  std::optional<SparseMatrix>& kept = sparse_matrix_of(slot_of(object, "values"));
  if (!kept) {
    kept = SparseMatrix::from_rows(from_r(slot_of(object, "extent"), Tag<Shape>{}),
                                   view_of(fetched_indices(slot_of(object, "starts"))),
                                   view_of(fetched_indices(slot_of(object, "columns"))),
                                   array_of(slot_of(object, "values")));
    Rf_setAttrib(object, Rf_install("starts"), Rcpp::Shield<SEXP>(index_object(kept->starts())));
    Rf_setAttrib(object, Rf_install("columns"), Rcpp::Shield<SEXP>(index_object(kept->columns())));
  }
  return *kept;
}

SEXP to_r(const SparseMatrix& a) {
  Rcpp::RObject object(Rf_allocS4Object());
  object.attr("class") = package_class("gpuSparseMatrix");
  object.attr("labels") = Rcpp::List();
  object.attr("extent") = Rcpp::NumericVector(a.shape().begin(), a.shape().end());
  object.attr("starts") = Rcpp::RObject(index_object(a.starts()));
  object.attr("columns") = Rcpp::RObject(index_object(a.columns()));
  object.attr("values") = Rcpp::RObject(new_object(a.values()));
  sparse_matrix_of(slot_of(object, "values")) = a;
  return object;
}

void define_sparse(Routines& routines) {
  define_sparse_algebra(routines);
  define_iterative_methods(routines);
}

}  // namespace gpula::r
