#include "array/access.hpp"
#include "device/kernel.hpp"
#include "gpula/resources.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("a pace finds launches of the wanted length from any first guess") {
  const double seconds_per_operation = GENERATE(1e-14, 1e-10, 1e-6);
  Pace pace(current_device());
  for (int launch = 0; launch < 20; ++launch) {
    pace.learn(pace.budget(), pace.budget() * seconds_per_operation);
  }
  REQUIRE(pace.budget() * seconds_per_operation == Approx(Pace::kLaunchSeconds));
  // One launch that had nothing to do must not let the next run for long.
  pace.learn(pace.budget(), 1e-6);
  REQUIRE(pace.budget() * seconds_per_operation == Approx(2 * Pace::kLaunchSeconds));
}

TEST_CASE("the program cache drops what was used longest ago, and kernels outlive that") {
  const Device& device = current_device();
  const auto builds = [&] { return counters(device).kernels_compiled; };
  // A source that mentions includes is never cached on disk, so each load is a build.
  const Program kept =
      Program::verbatim("kernel void kept(global float* x) { *x += 1; } // #include", "");
  const Program dropped =
      Program::verbatim("kernel void dropped(global float* x) { *x += 2; } // #include", "");
  const Kernel survivor = Module(device, dropped, 1).kernel("dropped");
  // Entries that fail to build are the quickest to make.
  for (std::size_t i = 0; i < ProgramCache::kMostPrograms; ++i) {
    Module(device, kept, 1).kernel("kept");
    REQUIRE_THROWS_AS(Module(device, Program("absent " + std::to_string(i))), Error);
  }
  const std::int64_t before = builds();
  Module(device, kept, 1).kernel("kept");
  REQUIRE(builds() == before);
  Module(device, dropped, 1).kernel("dropped");
  REQUIRE(builds() == before + 1);
  const Array x = make({1}, DType::float32);
  survivor.launch_whole({}, Arguments::of(writable(x)));
  REQUIRE(values_of(x)[0] == 3);
}

}  // namespace gpula::testing
