#include <future>

#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("eight threads share a device and an array", "[threads]") {
  const Array ones = full({8, 8}, 1, DType::float32, current_device());
  const Array shared = elementwise("add", {ones, ones});
  const auto work = [&](int number) {
    double total = 0;
    for (int step = 0; step < 20; ++step) {
      const Array own = make(std::vector<double>(64, number), {8, 8}, DType::float32);
      assign(own, elementwise("add", {own, shared}));
      total += item(reduce(Reduction::sum, matmul(own, shared))).real();
    }
    return total;
  };
  std::vector<std::future<double>> totals(8);
  for (int i = 0; i < 8; ++i) totals[i] = std::async(std::launch::async, work, i);
  for (int i = 0; i < 8; ++i) REQUIRE(totals[i].get() == 20 * 64 * 8 * 2 * (i + 2));
}

}  // namespace gpula::testing
