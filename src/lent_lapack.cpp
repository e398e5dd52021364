// Lends R's LAPACK to the core, through R/lent-lapack.R.

#include "gpula/lent_lapack.hpp"

#include <cstring>

#include "binding.h"

namespace gpula::r {
namespace {

// R often has the reference BLAS, which the kernels' products overtake at about this size.
constexpr std::int64_t kLongestSideForLapack = 256;

// The matrix, or its transpose if it is stored by rows.
Rcpp::RObject stored_matrix(const HostStack& stack) {
  const bool by_columns = stack.order == Order::column_major;
  const R_xlen_t length = stack.shape[1] * stack.shape[2];
  Rcpp::RObject matrix = allocate(stack.dtype == DType::float64 ? REALSXP : CPLXSXP, length);
  std::memcpy(data_of_plain(matrix), stack.data.get(), length * item_size(stack.dtype));
  matrix.attr("dim") =
      Rcpp::Dimension(stack.shape[by_columns ? 1 : 2], stack.shape[by_columns ? 2 : 1]);
  return matrix;
}

std::vector<HostStack> run_routine(std::string_view routine, const std::vector<HostStack>& operands,
                                   double option) {
  if (operands.front().shape[0] != 1) return {};
  Rcpp::List matrices;
  std::vector<bool> transposed;
  for (const HostStack& operand : operands) {
    matrices.push_back(stored_matrix(operand));
    transposed.push_back(operand.order == Order::row_major);
  }
  const Rcpp::Function run = Rcpp::Environment::namespace_env("gpula")["run_in_lapack"];
  const auto parts =
      std::make_shared<Rcpp::List>(run(std::string(routine), matrices, transposed, option));
  std::vector<HostStack> results;
  for (const SEXP part : *parts) {
    results.push_back({std::shared_ptr<const void>(parts, read_only_data(part)),
                       dtype_of_plain(part),
                       {1, Rf_nrows(part), Rf_ncols(part)},
                       Order::column_major});
  }
  return results;
}

}  // namespace

void lend_r_lapack() { lend_lapack({run_routine, kLongestSideForLapack}); }

}  // namespace gpula::r
