// Known answers from two matrices whose spectra are sines: the second difference, tridiagonal with
// 2 and -1, and the first difference, bidiagonal with 1 and -1. Results are judged on the host.

#include "spectral/group_checks.hpp"

#include <cmath>
#include <complex>
#include <map>

#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "spectral/band_solvers.hpp"
#include "spectral/jacobi.hpp"

namespace gpula {
namespace {

constexpr int kCheckedSide = 7;
constexpr int kCheckedMatrices = 2;
constexpr double kCheckedError = 1e-4;

double known_element(bool is_singular, int i, int j) {
  if (i == j) return is_singular ? 1 : 2;
  return j == i + 1 || (i == j + 1 && !is_singular) ? -1 : 0;
}

double known_value(bool is_singular, int k) {
  const double pi = std::acos(-1.0);
  return is_singular ? 2 * std::cos((k + 1) * pi / (2 * kCheckedSide + 1))
                     : 2 - 2 * std::cos((k + 1) * pi / (kCheckedSide + 1));
}

// With contiguous columns.
template <typename Element>
Array checked_stack(const Device& device, DType dtype, int rows, int columns, Element element) {
  const int count = kCheckedMatrices * rows * columns;
  std::vector<double> elements(count);
  for (int at = 0; at < count; ++at) elements[at] = element(at % rows, at / rows % columns);
  return matrix_transpose(send(elements, {kCheckedMatrices, columns, rows}, dtype, device));
}

Array known_matrices(const Device& device, DType dtype, bool is_singular) {
  return checked_stack(device, dtype, kCheckedSide, kCheckedSide,
                       [&](int i, int j) { return known_element(is_singular, i, j); });
}

Array known_bands(const Device& device, DType dtype, bool is_singular) {
  const int rows = (is_singular ? 2 : 1) * kCheckedSide;
  return checked_stack(device, dtype, rows, 2, [&](int i, int j) {
    if (j == 0) return is_singular ? 0 : 2;
    return i == rows - 1 ? 0 : is_singular && i % 2 == 0 ? 1 : -1;
  });
}

Array no_exponents(const Device& device) {
  return send(std::vector<double>(kCheckedMatrices), {kCheckedMatrices}, DType::int32, device);
}

bool are_known_values(const Array& found, bool is_singular) {
  int at = 0;
  for (const double value : fetch(found)) {
    if (!(std::abs(value - known_value(is_singular, at++ % kCheckedSide)) < kCheckedError))
      return false;
  }
  return true;
}

bool is_known_decomposition(const Svd& found, bool is_singular) {
  using Complex = std::complex<double>;
  // Transposed, they are contiguous.
  const auto u = fetch<Complex>(matrix_transpose(found.u), DType::complex128);
  const auto v = fetch<Complex>(matrix_transpose(found.v), DType::complex128);
  constexpr int n = kCheckedSide;
  for (int at = 0; at < kCheckedMatrices * n * n; ++at) {
    const int first = at - at % (n * n);
    const int i = at % n;
    const int j = at / n % n;
    Complex error = known_element(is_singular, i, j);
    for (int k = 0; k < n; ++k) {
      error -= u[first + k * n + i] * known_value(is_singular, k) * std::conj(v[first + k * n + j]);
    }
    if (!(std::abs(error) < kCheckedError)) return false;
  }
  return are_known_values(found.values, is_singular);
}

bool is_known_eigensystem(const Eigensystem& found) {
  return is_known_decomposition({found.vectors, found.values, found.vectors}, false);
}

template <DType dtype>
bool rotates_correctly(const Device& device) {
  return is_known_eigensystem(
             jacobi_eigensystem("eigh", known_matrices(device, dtype, false), true)) &&
         is_known_decomposition(
             jacobi_svd("svd", known_matrices(device, dtype, true), kCheckedSide), true);
}

template <DType dtype>
bool multisects_correctly(const Device& device) {
  return are_known_values(
      tridiagonal_eigenvalues(known_bands(device, dtype, false), no_exponents(device)), false);
}

template <DType dtype>
bool merges_correctly(const Device& device) {
  const Array exponents = no_exponents(device);
  return is_known_eigensystem(
             tridiagonal_eigensystem(known_bands(device, dtype, false), exponents)) &&
         is_known_decomposition(bidiagonal_svd(known_bands(device, dtype, true), exponents), true);
}

}  // namespace

const GroupCheck& group_check(SpectralFamily family, DType dtype) {
  using Family = SpectralFamily;
  static const std::map<std::pair<Family, DType>, GroupCheck> checks{
      {{Family::jacobi, DType::float32},
       {"Jacobi's method in floats", rotates_correctly<DType::float32>}},
      {{Family::jacobi, DType::float64},
       {"Jacobi's method in doubles", rotates_correctly<DType::float64>}},
      {{Family::jacobi, DType::complex64},
       {"Jacobi's method in complex floats", rotates_correctly<DType::complex64>}},
      {{Family::jacobi, DType::complex128},
       {"Jacobi's method in complex doubles", rotates_correctly<DType::complex128>}},
      {{Family::multisection, DType::float32},
       {"multisection in floats", multisects_correctly<DType::float32>}},
      {{Family::multisection, DType::float64},
       {"multisection in doubles", multisects_correctly<DType::float64>}},
      {{Family::divide_and_conquer, DType::float32},
       {"divide and conquer in floats", merges_correctly<DType::float32>}},
      {{Family::divide_and_conquer, DType::float64},
       {"divide and conquer in doubles", merges_correctly<DType::float64>}},
  };
  return checks.at({family, dtype});
}

}  // namespace gpula
