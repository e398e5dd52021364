// Sizes are just large enough to reach each kernel's every path, since a simulator runs these.

#include <cmath>

#include "gpula/creation.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/statistics.hpp"
#include "gpula/views.hpp"
#include "helpers.hpp"

namespace gpula::testing {
namespace {

Array some_matrix(std::int64_t rows, std::int64_t columns) {
  return make(random_whole_numbers(rows * columns, rows), {rows, columns}, real_dtypes().back());
}

void require_close(const Array& found, const Array& expected) {
  REQUIRE_THAT(values_of(found), Catch::Approx(values_of(expected)).margin(5e-3));
}

Array rebuilt(const Array& left, const Array& values, const Array& right) {
  return tcrossprod(elementwise("multiply", {left, values}), right);
}

}  // namespace

TEST_CASE("systems are solved", "[kernels]") {
  const std::int64_t n = GENERATE(5, 67);
  const Array a = some_matrix(n, n);
  const Array x = some_matrix(n, 2);
  require_close(solve(a, matmul(a, x)), x);
  const Array positive = crossprod(a, a);
  const Array root = cholesky(positive);
  require_close(tcrossprod(root, root), positive);
}

TEST_CASE("QR reproduces a matrix whose columns need a large group", "[kernels]") {
  const Array a = some_matrix(67, 6);
  const Qr found = qr(a);
  require_close(matmul(form_q(found.reflectors, 6), found.r), a);
}

TEST_CASE("eigenvalues and singular values reproduce a matrix", "[kernels]") {
  const Array a = some_matrix(7, 5);
  const Svd parts = svd(a);
  require_close(rebuilt(parts.u, parts.values, parts.v), a);
  require_close(singular_values(a), parts.values);
  const Array symmetric = crossprod(a, a);
  const Eigensystem found = symmetric_eigensystem(symmetric);
  require_close(rebuilt(found.vectors, found.values, found.vectors), symmetric);
}

TEST_CASE("distances and rank correlations", "[kernels]") {
  const Array x = make({0, 0, 3, 4, 3, 5}, {3, 2}, real_dtypes().back());
  require_close(select(distances(x, std::nullopt, Metric::euclidean), 0, 1),
                make({5, 0, 1}, x.dtype()));
  require_close(select(covariance(x, std::nullopt, {true, true}), 0, 0),
                make({1, std::sqrt(0.75)}, x.dtype()));
}

}  // namespace gpula::testing
