#include <numeric>

#include "gpula/iterative.hpp"
#include "gpula/linalg.hpp"
#include "gpula/views.hpp"
#include "helpers.hpp"

namespace gpula::testing {
namespace {

// Row i has an entry in each of its first lengths[i] columns.
SparseMatrix with_row_lengths(const Shape& lengths, std::int64_t width,
                              const std::vector<double>& values) {
  Shape starts{0};
  Shape columns;
  for (const std::int64_t length : lengths) {
    columns.resize(columns.size() + length);
    std::iota(columns.end() - length, columns.end(), 0);
    starts.push_back(starts.back() + length);
  }
  const auto rows = static_cast<std::int64_t>(lengths.size());
  return SparseMatrix::from_rows({rows, width}, {starts.data(), rows + 1},
                                 {columns.data(), starts.back()}, make(values, DType::float32));
}

}  // namespace

TEST_CASE("a sparse product with a row over several tiles, and many short ones", "[kernels]") {
  Shape lengths{3, 0, 2100};
  lengths.resize(300, 1);
  lengths.resize(1200, 0);
  const auto values = random_whole_numbers(2400, 1);
  const auto x = random_whole_numbers(2100, 2);
  std::vector<double> expected;
  auto value = values.begin();
  for (const std::int64_t length : lengths) {
    expected.push_back(std::inner_product(value, value + length, x.begin(), 0.0));
    value += length;
  }
  const SparseMatrix a = with_row_lengths(lengths, 2100, values);
  REQUIRE(values_of(matmul(a, make(x, DType::float32))) == expected);
  const Array repeated = broadcast_to(expand_axis(make(x, DType::float32), 1), {2100, 4});
  REQUIRE(values_of(select(matmul(a, repeated), 1, 3)) == expected);
}

TEST_CASE("the incomplete factors of a triangle undo it", "[kernels]") {
  const SparseMatrix a = with_row_lengths({1, 2, 3}, 3, {2, 1, 4, 3, 5, 8});
  const Array x = make({1, -2, 3}, DType::float32);
  REQUIRE(values_of(preconditioner(a, "ilu0")(matmul(a, x))) == values_of(x));
}

}  // namespace gpula::testing
