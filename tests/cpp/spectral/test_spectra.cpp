// A decomposition is judged on the host, by its residual and orthogonality as in LAPACK's tests.
// Those two bound the error of every value, so the values found alone are compared with its.

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>

#include "gpula/decompositions.hpp"
#include "gpula/error.hpp"
#include "gpula/resources.hpp"
#include "gpula/views.hpp"
#include "helpers.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "os/os.hpp"
#include "spectral/band_solvers.hpp"

namespace gpula::testing {
namespace spectra {

#include "spectral/exponents.shared.cl"

using Complex = std::complex<double>;
using Element = std::function<Complex(int i, int j)>;

// Well under LAPACK's threshold of 30.
constexpr double kThreshold = 8;

struct HostStack {
  std::int64_t rows, columns;
  std::vector<Complex> elements;

  explicit HostStack(const Array& stack)
      : rows(stack.extent(1)),
        columns(stack.extent(2)),
        elements(fetch<Complex>(matrix_transpose(stack), DType::complex128)) {}
  Complex at(std::int64_t matrix, std::int64_t i, std::int64_t j) const {
    return elements[(matrix * columns + j) * rows + i];
  }
};

// With contiguous columns.
Array stack_of(const std::vector<Element>& matrices, int rows, int columns, DType dtype) {
  std::vector<Complex> elements;
  std::vector<double> reals;
  for (const Element& element : matrices) {
    for (int at = 0; at < rows * columns; ++at) {
      elements.push_back(element(at % rows, at / rows));
      reals.push_back(elements.back().real());
    }
  }
  const Shape shape{static_cast<std::int64_t>(matrices.size()), columns, rows};
  if (kind_of(dtype) == Kind::real) return matrix_transpose(make(reals, shape, dtype));
  return matrix_transpose(
      upload(elements.data(), shape, DType::complex128, Order::row_major, current_device(), dtype));
}

// The 1-norm, which is NaN if any element is.
template <typename At>
double norm_of(std::int64_t rows, std::int64_t columns, At at) {
  double largest = 0;
  for (std::int64_t j = 0; j < columns; ++j) {
    double sum = 0;
    for (std::int64_t i = 0; i < rows; ++i) sum += std::abs(at(i, j));
    if (std::isnan(sum)) return sum;
    largest = std::max(largest, sum);
  }
  return largest;
}

double orthogonality_error(const HostStack& q, std::int64_t matrix) {
  return norm_of(q.columns, q.columns, [&](auto i, auto j) {
    Complex error = i == j;
    for (int k = 0; k < q.rows; ++k) error -= std::conj(q.at(matrix, k, i)) * q.at(matrix, k, j);
    return error;
  });
}

void require_decomposition(const Array& stack, const Svd& found, const Array& values_alone,
                           bool is_singular) {
  const HostStack a(stack), u(found.u), v(found.v);
  const std::int64_t k = std::min(a.rows, a.columns);
  const double bound = kThreshold * static_cast<double>(std::max(a.rows, a.columns)) *
                       machine_epsilon(found.values.dtype());
  const std::vector<double> values = values_of(found.values), alone = values_of(values_alone);
  for (std::int64_t matrix = 0; matrix < stack.extent(0); ++matrix) {
    CAPTURE(matrix, a.rows, a.columns, is_singular, stack.dtype());
    const double* own = &values[matrix * k];
    const double norm =
        norm_of(a.rows, a.columns, [&](auto i, auto j) { return a.at(matrix, i, j); });
    const double residual = norm_of(a.rows, a.columns, [&](auto i, auto j) {
      Complex error = a.at(matrix, i, j);
      for (int l = 0; l < k; ++l)
        error -= u.at(matrix, i, l) * own[l] * std::conj(v.at(matrix, j, l));
      return error;
    });
    REQUIRE(residual <= bound * norm);
    REQUIRE(orthogonality_error(u, matrix) <= bound);
    if (is_singular) REQUIRE(orthogonality_error(v, matrix) <= bound);
    REQUIRE(norm_of(1, k, [&](auto, auto j) { return own[j] - alone[matrix * k + j]; }) <=
            bound * norm);
    for (const double* first : {own, &alone[matrix * k]}) {
      REQUIRE((is_singular ? std::is_sorted(first, first + k, std::greater()) && first[k - 1] >= 0
                           : std::is_sorted(first, first + k)));
    }
  }
}

void require_eigensystem(const Array& stack, const Eigensystem& found, const Array& values_alone) {
  require_decomposition(stack, {found.vectors, found.values, found.vectors}, values_alone, false);
}

// The same number from -1 to 1 for the same arguments.
double noise(int i, int j = 0) { return std::sin(1 + 37.0 * i * i + 101.0 * j * j + 11.0 * i * j); }

/// Element (i, 0) is on the diagonal and (i, 1) beside it.
std::vector<Element> hard_bands(int n, double eps) {
  const auto wilkinson = [](int i, int order) { return std::abs(i % order - (order - 1) / 2.0); };
  return {
      [=](int i, int j) { return 2 * noise(i, j); },
      // Glued Wilkinson matrices, whose close pairs deflate by rotations.
      [=](int i, int j) { return j == 0         ? wilkinson(i, 11)
                                 : i % 11 == 10 ? std::sqrt(eps)
                                                : 1; },
      // Singular, and with exact zeros on either side of the tears.
      [=](int i, int j) { return j == 0       ? i % 3
                                 : i % 4 == 3 ? 0
                                              : 1; },
      [=](int i, int j) { return j == 0 ? wilkinson(i, n) : 1; },
      [=](int, int j) { return j == 0 ? 2 : -1; },
      [=](int, int j) { return j == 0 ? 0.5 : 1; },
      [=](int, int j) { return j; },
      [=](int i, int j) { return j == 0 ? 1 : 5 * eps * noise(i); },
      [=](int i, int) { return std::pow(eps, 3.0 * i / n); },
      [=](int i, int) { return std::pow(eps, 3.0 * (n - 1 - i) / n); },
      [=](int i, int j) { return i == 0 ? 1 : noise(j, i) * std::pow(eps, std::abs(noise(i, j))); },
      [=](int, int j) { return j == 0; },
      [=](int, int) { return 0; },
  };
}

void require_bands_solved(const std::vector<Element>& bands, int n, DType dtype) {
  std::vector<Element> tridiagonal, bidiagonal, plain, golub_kahan;
  for (const Element& band : bands) {
    tridiagonal.emplace_back(
        [=](int i, int j) { return std::abs(i - j) > 1 ? 0 : band(std::min(i, j), i != j); });
    bidiagonal.emplace_back(
        [=](int i, int j) { return j == i || j == i + 1 ? band(i, j - i) : 0; });
    plain.emplace_back([=](int i, int j) { return j == 1 && i == n - 1 ? 0 : band(i, j); });
    golub_kahan.emplace_back(
        [=](int i, int j) { return j == 0 || i == 2 * n - 1 ? 0 : band(i / 2, i % 2); });
  }
  // The solvers are promised a zero matrix's own exponent.
  std::vector<double> exponents;
  exponents.reserve(bands.size());
  for (const Element& band : bands)
    exponents.push_back(band(0, 0) == 0.0 && band(0, 1) == 0.0 ? kAllZero : 0);
  const Array powers = make(exponents, DType::int32);
  const Array band = stack_of(plain, n, 2, dtype), doubled = stack_of(golub_kahan, 2 * n, 2, dtype);
  require_eigensystem(stack_of(tridiagonal, n, n, dtype), tridiagonal_eigensystem(band, powers),
                      tridiagonal_eigenvalues(band, powers));
  require_decomposition(stack_of(bidiagonal, n, n, dtype), bidiagonal_svd(doubled, powers),
                        bidiagonal_singular_values(doubled, powers), true);
}

/// Each is Hermitian where it is square.
std::vector<Element> hard_matrices(DType dtype) {
  const double eps = machine_epsilon(real_part_of(dtype));
  const double huge = 1 / smallest_safe(real_part_of(dtype));
  const auto random = [](int i, int j) {
    return Complex(noise(i, j) + noise(j, i), noise(i + 1, j) - noise(j + 1, i));
  };
  return {
      random,
      [=](int, int) { return 1; },
      [=](int i, int j) { return random(i, j) * std::pow(eps, (i + j) / 16.0); },
      [=](int i, int j) { return random(i, j) * huge; },
      [=](int i, int j) { return random(i, j) / huge; },
      // The squares of most of its columns underflow.
      [=](int i, int j) { return random(i, j) * std::pow(huge, -(i + j) / 12.0); },
      [=](int i, int j) { return 1.0 / (i + j + 1); },
      [=](int i, int j) { return random(i, j) * eps + (i == j ? 1.0 : 0.0); },
      [=](int i, int j) { return i % 2 == 0 || j % 2 == 0 ? 0 : random(i, j); },
      [=](int, int) { return 0; },
  };
}

void require_solved(const Array& a) {
  require_decomposition(a, svd(a), singular_values(a), true);
  if (a.extent(1) != a.extent(2))
    return require_decomposition(a, svd(a, true), singular_values(a), true);
  require_eigensystem(a, symmetric_eigensystem(a), symmetric_eigenvalues(a, Triangle::upper));
}

}  // namespace spectra

TEST_CASE("small bands are solved", "[kernels]") {
  const DType dtype = real_dtypes().back();
  std::vector<spectra::Element> bands = spectra::hard_bands(13, machine_epsilon(dtype));
  bands.resize(3);
  spectra::require_bands_solved(bands, 13, dtype);
}

TEST_CASE("small stacks are decomposed in local memory", "[kernels]") {
  const DType dtype = real_dtypes().back();
  std::vector<spectra::Element> matrices = spectra::hard_matrices(dtype);
  matrices.resize(2);
  spectra::require_solved(spectra::stack_of(matrices, 5, GENERATE(3, 5), dtype));
}

TEST_CASE("hard bands are solved, with full, short and empty leaves") {
  const DType dtype = GENERATE(from_range(real_dtypes()));
  const int n = GENERATE(1, 2, 33, 65);
  spectra::require_bands_solved(spectra::hard_bands(n, machine_epsilon(dtype)), n, dtype);
}

TEST_CASE("multisection of a long band goes on from launch to launch") {
  constexpr int n = 2200;
  const DType dtype = real_dtypes().back();
  const Array band =
      spectra::stack_of({[](int i, int j) { return j == 0 ? 2 : i < n - 1; }}, n, 2, dtype);
  const std::vector<double> found =
      values_of(tridiagonal_eigenvalues(band, make({0}, DType::int32)));
  const double error = spectra::norm_of(1, n, [&](auto, auto k) {
    return found[k] - std::pow(2 * std::sin(std::acos(0.0) * (k + 1) / (n + 1)), 2);
  });
  REQUIRE(error <= 16 * machine_epsilon(dtype));
}

TEST_CASE("hard matrices are decomposed on each side of the limits of Jacobi's method") {
  const DType dtype = GENERATE(values({real_dtypes().back(), DType::complex64}));
  const auto [rows, columns] = GENERATE(table<int, int>(
      {{1, 1}, {2, 2}, {7, 7}, {32, 32}, {33, 33}, {32, 5}, {3, 33}, {34, 31}, {40, 33}}));
  spectra::require_solved(spectra::stack_of(spectra::hard_matrices(dtype), rows, columns, dtype));
}

TEST_CASE("the truncated SVD of a complex matrix of low rank is exact") {
  constexpr int kRank = 3;
  const auto element = [](int i, int j) {
    spectra::Complex sum = 0;
    for (int k = 1; k <= kRank; ++k)
      sum += std::polar(1.0, 3 * (spectra::noise(i, k) + spectra::noise(k, j)));
    return sum;
  };
  const Array a = spectra::stack_of({element}, 12, 9, DType::complex64);
  const Svd found = truncated_svd(select(a, 0, 0), kRank, 0, 1, 0);
  const spectra::HostStack u(expand_axis(found.u, 0)), v(expand_axis(found.v, 0));
  const std::vector<double> values = values_of(found.values);
  REQUIRE(spectra::norm_of(12, 9, [&](auto i, auto j) {
            spectra::Complex error = element(i, j);
            for (int k = 0; k < kRank; ++k)
              error -= u.at(0, i, k) * values[k] * std::conj(v.at(0, j, k));
            return error;
          }) < 1e-4);
}

TEST_CASE("the values of diagonal matrices are exact") {
  const int n = GENERATE(6, 40);
  const Array a = spectra::stack_of({[](int i, int j) { return i == j ? i / 2 : 0; }}, n, n,
                                    real_dtypes().back());
  std::vector<double> expected(n);
  for (int i = 0; i < n; ++i) expected[i] = std::floor(i / 2.0);
  REQUIRE(values_of(symmetric_eigenvalues(a)) == expected);
  REQUIRE(values_of(symmetric_eigensystem(a).values) == expected);
  REQUIRE(values_of(flip(singular_values(a), 1)) == expected);
}

TEST_CASE(
    "one value that is not finite is refused, unless it is in the triangle that is not read") {
  const int n = GENERATE(3, 33);
  const double bad = GENERATE(NAN, -INFINITY);
  const Array a = spectra::stack_of({[](int i, int j) { return i == j; },
                                     [=](int i, int j) { return i == n - 1 && j == 1 ? bad : 1; }},
                                    n, n, real_dtypes().back());
  REQUIRE_THROWS_AS(symmetric_eigensystem(a), LinAlgError);
  REQUIRE_THROWS_AS(symmetric_eigenvalues(a), LinAlgError);
  REQUIRE_THROWS_AS(svd(a), LinAlgError);
  REQUIRE_THROWS_AS(singular_values(a), LinAlgError);
  REQUIRE(values_of(symmetric_eigenvalues(a, Triangle::upper)).back() == Approx(n));
}

TEST_CASE("a large decomposition repeats its bits, in 4 or 6 times the matrix's memory") {
  constexpr int n = 600;
  const DType dtype = real_dtypes().back();
  const auto require_repeats_within = [&](int matrices, int rows, const auto& vectors) {
    const Array a = spectra::stack_of({spectra::hard_matrices(dtype)[0]}, rows, n, dtype);
    const std::vector<double> first = values_of(vectors(a));
    release_cached_memory(current_device());
    const std::int64_t before = counters(current_device()).bytes_in_use;
    const Array second = vectors(a);
    // The ozaki tier has a workspace of its own.
    if (os::environment("GPULA_GEMM") != "ozaki") {
      REQUIRE(counters(current_device()).bytes_peak - before <= matrices * a.bytes());
    }
    REQUIRE((values_of(second) == first));
  };
  require_repeats_within(4, n, [](const Array& a) { return symmetric_eigensystem(a).vectors; });
  // Nearly square is the worst, since the reflectors of a QR factorisation are kept too.
  require_repeats_within(6, n + 40, [](const Array& a) { return svd(a).u; });
}

}  // namespace gpula::testing
