#include <algorithm>

#include "device/rehearsal.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/resources.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("a rehearsal finds a routine's programs, and leaves the device untouched") {
  const Device& device = current_device();
  const Counters before = counters(device);
  const auto programs = programs_needed_by(device, [](const Device& stand_in) {
    svd(empty({150, 130}, DType::float32, stand_in));
  });
  for (const std::string folder : {"gemm/", "spectral/divide"}) {
    REQUIRE(std::any_of(programs.begin(), programs.end(), [&](const NeededProgram& each) {
      return each.program.file().rfind(folder, 0) == 0;
    }));
  }
  const Counters after = counters(device);
  REQUIRE(after.kernels_compiled == before.kernels_compiled);
  REQUIRE(after.kernels_launched == before.kernels_launched);
  REQUIRE(after.bytes_peak == before.bytes_peak);
}

TEST_CASE("a rehearsal ends a loop that zeros would keep going") {
  const auto programs = programs_needed_by(current_device(), [](const Device& stand_in) {
    Array x = empty({1}, DType::float32, stand_in);
    while (item(x).real() < 1) x = elementwise("add", {x, 1});
  });
  REQUIRE(programs.size() == 1);
}

}  // namespace gpula::testing
