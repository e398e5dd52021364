#include <Rcpp/Lightest>
// After Rcpp.
#include <gpula_viennacl.hpp>

using gpula::as_viennacl_matrix;
using gpula::as_viennacl_vector;
using gpula::Loan;

// a %*% b, in a new matrix of floats.
RcppExport SEXP product(SEXP left, SEXP right) {
  BEGIN_RCPP
  const Loan a = Loan::read(left, GPULA_FLOAT32, GPULA_COLUMN_MAJOR);
  const Loan b = Loan::read(right, GPULA_FLOAT32, GPULA_COLUMN_MAJOR);
  if (a->context != b->context) Rcpp::stop("product: the matrices are on different devices");
  const auto first = as_viennacl_matrix<float>(a);
  const auto second = as_viennacl_matrix<float>(b);
  if (first.size2() != second.size1()) Rcpp::stop("product: non-conformable matrices");
  Loan c = Loan::zeros({a->shape[0], b->shape[1]}, &a);
  as_viennacl_matrix<float>(c) = viennacl::linalg::prod(first, second);
  return c.finish();
  END_RCPP
}

// a + x %o% y. R's arrays are values, so the update is made to a copy.
RcppExport SEXP rank_one_update(SEXP matrix, SEXP column, SEXP row) {
  BEGIN_RCPP
  Loan a = Loan::copy(matrix, GPULA_FLOAT32, GPULA_COLUMN_MAJOR);
  const Loan x = Loan::read(column, GPULA_FLOAT32, GPULA_COLUMN_MAJOR);
  const Loan y = Loan::read(row, GPULA_FLOAT32, GPULA_COLUMN_MAJOR);
  if (a->context != x->context || a->context != y->context) {
    Rcpp::stop("rank_one_update: the arrays are on different devices");
  }
  if (a->rank != 2 || a->shape[0] != x->size || a->shape[1] != y->size) {
    Rcpp::stop("rank_one_update: non-conformable arguments");
  }
  auto updated = as_viennacl_matrix<float>(a);
  viennacl::linalg::scaled_rank_1_update(
      updated, 1.0F, 1, false, false, as_viennacl_vector<float>(x), as_viennacl_vector<float>(y));
  return a.finish();
  END_RCPP
}
