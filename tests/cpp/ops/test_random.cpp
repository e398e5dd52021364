#include "gpula/random.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("the random stream is Philox's on every device", "[kernels]") {
  // Random123's known answer for a zero key and counter.
  std::vector<double> expected;
  for (const unsigned word : {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}) {
    expected.push_back((word >> 8) * 0x1p-24);
  }
  REQUIRE(values_of(Generator(0).uniform({4}, DType::float32, current_device())) == expected);
}

}  // namespace gpula::testing
