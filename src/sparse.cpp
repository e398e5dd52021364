// Sparse matrices. In R one is an object with the slots `extent`, `starts`, `columns` and
// `values`, which is all that is saved; the core's matrix rides on the handle of `values`.

#include "binding.h"
#include "gpula/sparse_structure.hpp"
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

// R's positions count from 1, and R has checked them.
Array from_zero(const Array& positions) {
  return elementwise("subtract", {astype(positions, DType::int64), 1});
}

std::vector<SparseMatrix> sparse_matrices_of(const Rcpp::List& objects) {
  std::vector<SparseMatrix> matrices;
  for (const SEXP object : objects) matrices.push_back(from_r(object, Tag<SparseMatrix>{}));
  return matrices;
}

void define_sparse_structure(Routines& routines) {
  using Sparse = const SparseMatrix&;
  routines.define("sparse_rows",
                  [](Sparse a) { return astype(rows_of_entries(a), DType::r_integer); });
  routines.define("sparse_filtered", [](Sparse a, const Array& keep) { return filtered(a, keep); });
  routines.define("sparse_band", [](Sparse a, std::int64_t lowest, std::int64_t highest) {
    return band(a, lowest, highest);
  });
  routines.define("sparse_slice_rows", [](Sparse a, std::int64_t first, std::int64_t count) {
    return slice_rows(a, first - 1, count);
  });
  routines.define("sparse_take", [](Sparse a, int axis, const Array& positions) {
    return take_along(a, axis - 1, from_zero(positions));
  });
  routines.define("sparse_elements", [](Sparse a, const Array& rows, const Array& columns) {
    return elements_at(a, from_zero(rows), from_zero(columns));
  });
  routines.define("sparse_with_elements",
                  [](Sparse a, const Array& rows, const Array& columns, const Array& values) {
                    return with_elements(a, from_zero(rows), from_zero(columns), values);
                  });
  routines.define("sparse_with_block",
                  [](Sparse a, const Array& rows, const Array& columns, Sparse block) {
                    return with_block(a, from_zero(rows), from_zero(columns), block);
                  });
  routines.define("sparse_concatenate", [](const Rcpp::List& parts, int axis) {
    return concatenate(sparse_matrices_of(parts), axis - 1);
  });
  routines.define("sparse_kronecker",
                  [](Sparse a, Sparse b) { return kronecker(a, b, Dialect::r); });
  routines.define("sparse_reshape", [](Sparse a, const Shape& shape) {
    return reshape(a, shape, Order::column_major);
  });
  routines.define("sparse_norm", [](Sparse a, const std::string& name) {
    return matrix_norm(a, name, Dialect::r);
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
  define_sparse_structure(routines);
  define_sparse_solvers(routines);
}

}  // namespace gpula::r
