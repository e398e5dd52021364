#include "gpula/elementwise.hpp"
#include "gpula/resources.hpp"
#include "gpula/views.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("a fused chain reads a transposed and a broadcast operand", "[kernels]") {
  const std::vector<double> values = random_whole_numbers(std::int64_t{37} * 37, 1);
  const Array x = make(values, {37, 37}, DType::float32);
  const Array result =
      elementwise("add", {elementwise("multiply", {x, transpose(x)}), select(x, 0, 0)});
  std::vector<double> expected(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    expected[at] = values[at] * values[at % 37 * 37 + at / 37] + values[at % 37];
  }
  REQUIRE(values_of(result) == expected);
}

TEST_CASE("a pending result that has no room is fetched in blocks") {
  const Device& device = current_device();
  const std::vector<double> values = random_whole_numbers(std::int64_t{37} * 37, 1);
  const Array x = make(values, {37, 37}, DType::float32);
  const Array doubled = elementwise("add", {x, x});
  const std::int64_t limit = memory_limit(device);
  set_memory_limit(device, counters(device).bytes_in_use + 512);
  const std::vector<double> row = values_of(select(doubled, 0, 5));
  const std::vector<double> column = values_of(select(doubled, 1, 5));
  set_memory_limit(device, limit);
  for (std::size_t i = 0; i < 37; ++i) {
    REQUIRE(row[i] == 2 * values[i + 5 * std::size_t{37}]);
    REQUIRE(column[i] == 2 * values[5 + i * 37]);
  }
}

}  // namespace gpula::testing
