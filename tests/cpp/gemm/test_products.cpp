#include <cstdlib>

#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/views.hpp"
#include "helpers.hpp"

namespace gpula::testing {
namespace {

Array random_matrix(std::int64_t rows, std::int64_t columns, bool transposed, DType dtype) {
  const std::vector<double> values = random_whole_numbers(rows * columns, rows);
  return transposed ? transpose(make(values, {columns, rows}, dtype))
                    : make(values, {rows, columns}, dtype);
}

std::vector<double> product_on_host(const Array& a, const Array& b) {
  const std::vector<double> left = values_of(a);
  const std::vector<double> right = values_of(b);
  const std::int64_t n = b.extent(1);
  const std::int64_t k = a.extent(1);
  std::vector<double> sums(a.extent(0) * n);
  for (std::size_t at = 0; at < sums.size(); ++at) {
    for (std::int64_t p = 0; p < k; ++p) sums[at] += left[at / n * k + p] * right[p * n + at % n];
  }
  return sums;
}

}  // namespace

TEST_CASE("products are right in every layout", "[kernels]") {
  const DType dtype = real_dtypes().back();
  const auto [transpose_a, transpose_b] =
      GENERATE(table<bool, bool>({{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
  const Array a = random_matrix(33, 17, transpose_a, dtype);
  const Array b = random_matrix(17, 31, transpose_b, dtype);
  REQUIRE(values_of(matmul(a, b)) == product_on_host(a, b));
  REQUIRE(product_tier(current_device(), dtype) != "viennacl");
}

TEST_CASE("every default tiling passes its self-check", "[kernels]") {
  const DType dtype = DType::float32;
  const Array square = swap_axes(empty({1, 4, 4}, dtype, current_device()), 1, 2);
  for (const KernelFamily family : kernel_families(current_device(), dtype, "")) {
    for (const Tiling& tiling : tilings(current_device(), family, dtype)) {
      REQUIRE(self_check({square, square, square}, tiling).value_or("sound") == "sound");
    }
  }
}

TEST_CASE("tall cross-products, views and vectors", "[kernels]") {
  const Array x = random_matrix(700, 5, false, real_dtypes().back());
  REQUIRE(values_of(crossprod(x, x)) == product_on_host(transpose(x), x));
  const Array view = flip(slice(x, 0, 3, 6, 2), 1);
  const Array column = slice(slice(x, 0, 0, 5), 1, 1, 1);
  REQUIRE(values_of(tcrossprod(view, view)) == product_on_host(view, transpose(view)));
  REQUIRE(values_of(matmul(view, column)) == product_on_host(view, column));
}

TEST_CASE("the ViennaCL tier is right") {
  const ForcedTier forced("viennacl");
  const Array a = slice(random_matrix(35, 17, true, DType::float32), 0, 2, 33);
  const Array b = random_matrix(17, 31, false, DType::float32);
  CHECK(values_of(matmul(a, b)) == product_on_host(a, b));
}

}  // namespace gpula::testing
