// Each takes several groups or panels, and is judged by a product on the host.

#include "factor/group_checks.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "factor/lu.hpp"
#include "factor/qr.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {

namespace {

struct Matrix {
  std::int64_t rows;
  std::int64_t columns;
  std::vector<double> values;

  Matrix(std::int64_t rows, std::int64_t columns, unsigned seed)
      : rows(rows), columns(columns), values(check_values(rows * columns, seed)) {}
  explicit Matrix(const Array& stack)
      : rows(stack.extent(1)), columns(stack.extent(2)), values(stack.size()) {
    download(stack, values.data(), Order::column_major, DType::float64);
  }

  double& operator()(std::int64_t i, std::int64_t j) { return values[i + j * rows]; }
  double operator()(std::int64_t i, std::int64_t j) const { return values[i + j * rows]; }

  /// In the type that most calls will want, so that they find the kernels built.
  Array on(const Device& device) const {
    return matrix_transpose(send(values, {1, columns, rows}, widest_real(device), device));
  }
};

// A B, or A' B.
Matrix product(const Matrix& a, const Matrix& b, bool transposed = false) {
  Matrix c(transposed ? a.columns : a.rows, b.columns, 1);
  for (std::int64_t at = 0; at < c.rows * c.columns; ++at) {
    const std::int64_t i = at % c.rows;
    c.values[at] = 0;
    for (std::int64_t k = 0; k < b.rows; ++k) {
      c.values[at] += (transposed ? a(k, i) : a(i, k)) * b(k, at / c.rows);
    }
  }
  return c;
}

// Well conditioned, with zeros above the diagonal.
Matrix lower_matrix(std::int64_t n) {
  Matrix l(n, n, 2);
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = 0; i <= j; ++i) l(i, j) = i == j ? 256 : 0;
  }
  return l;
}

bool is_near(const Matrix& found, const Matrix& expected) {
  const double largest = *std::max_element(expected.values.begin(), expected.values.end());
  return std::equal(found.values.begin(), found.values.end(), expected.values.begin(),
                    [&](double a, double b) { return std::abs(a - b) <= 1e-4 * largest; });
}

bool substitutes_correctly(const Device& device) {
  const Matrix l = lower_matrix(70);
  const Matrix x(70, 9, 1);
  const Array b = product(l, x).on(device);
  solve_lower(l.on(device), b);
  return is_near(Matrix(b), x);
}

bool eliminates_correctly(const Device& device) {
  const Matrix a(600, 40, 1);
  const LuFactors found = getrf([&] { return a.on(device); }, a.columns);
  Matrix l(found.factors);
  Matrix u(a.columns, a.columns, 1);
  Matrix reordered = a;
  const std::vector<double> order = fetch(found.order);
  for (std::int64_t j = 0; j < a.columns; ++j) {
    for (std::int64_t i = 0; i < a.rows; ++i) {
      if (!(order[i] >= 0 && order[i] < static_cast<double>(a.rows))) return false;
      if (i > j && !(std::abs(l(i, j)) <= 1.001)) return false;
      if (i < a.columns) u(i, j) = i <= j ? l(i, j) : 0;
      if (i <= j) l(i, j) = i == j;
      reordered(i, j) = a(static_cast<std::int64_t>(order[i]), j);
    }
  }
  return is_near(product(l, u), reordered);
}

bool solves_small_correctly(const Device& device) {
  Matrix a = product(lower_matrix(19), lower_matrix(19), true);
  // With its columns moved round, it needs pivoting.
  std::rotate(a.values.begin(), a.values.begin() + 19, a.values.end());
  const Matrix x(19, 35, 1);
  return is_near(Matrix(gesv_small(a.on(device), product(a, x).on(device), 0).x), x);
}

bool finds_cholesky_correctly(const Device& device) {
  const Matrix l = lower_matrix(70);
  const Matrix a = product(l, l, true);
  const Matrix found(cholesky(a.on(device), Triangle::upper));
  return is_near(product(found, found, true), a);
}

bool reflects_correctly(const Device& device) {
  const Matrix a(600, 31, 1);
  const Matrix r(geqrf([&] { return a.on(device); }, false, false).r);
  return is_near(product(r, r, true), product(a, a, true));
}

}  // namespace

const GroupCheck kTriangularCheck{"triangular systems", substitutes_correctly};
const GroupCheck kLuCheck{"LU factorisation", eliminates_correctly};
const GroupCheck kSmallSolveCheck{"small systems", solves_small_correctly};
const GroupCheck kCholeskyCheck{"Cholesky factorisation", finds_cholesky_correctly};
const GroupCheck kQrCheck{"QR factorisation", reflects_correctly};

}  // namespace gpula
