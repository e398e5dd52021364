#include <cmath>
#include <cstdlib>

#include "gpula/views.hpp"
#include "helpers.hpp"
#include "ozaki/ozaki.hpp"

namespace gpula::testing {
namespace {

constexpr std::int64_t kLines = 70;
constexpr std::int64_t kDepth = 256;

std::vector<double> normal_values(unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> draw;
  std::vector<double> values(kLines * kDepth);
  for (double& value : values) value = draw(engine);
  return values;
}

// Of C = 3 A B' - 2 C, which is checked.
ozaki::Report report_on(const std::vector<double>& a, const std::vector<double>& b) {
  const std::vector<double> old = random_whole_numbers(kLines * kLines, 1);
  const Array c = transpose(make(old, {kLines, kLines}, DType::float64));
  const auto report =
      ozaki::multiply({make(a, {kLines, kDepth}, DType::float64),
                       transpose(make(b, {kLines, kDepth}, DType::float64)), c, 3, -2},
                      ozaki::Scope::guarded);
  REQUIRE(report);
  const std::vector<double> found = values_of(transpose(c));
  std::int64_t wrong = 0;
  for (std::int64_t at = 0; at < kLines * kLines; ++at) {
    long double sum = -2 * old[at];
    for (std::int64_t p = 0; p < kDepth; ++p) {
      sum += 3.0L * a[at % kLines * kDepth + p] * b[at / kLines * kDepth + p];
    }
    const bool is_close = std::abs(found[at] - sum) <= 1e-13 + 1e-15 * std::abs(sum);
    wrong += std::isnan(sum) ? !std::isnan(found[at]) : !is_close;
  }
  REQUIRE(wrong == 0);
  return *report;
}

Device geforce_4090() {
  Device device;
  device.name = "NVIDIA GeForce RTX 4090";
  device.type = DeviceType::gpu;
  device.compute_capability = 89;
  device.compute_units = device.multiprocessors = 128;
  device.float_lanes = 128 * 128;
  device.clock_mhz = 2520;
  device.has_slow_double = true;
  return device;
}

}  // namespace

TEST_CASE("the data's range decides the number of int8 products") {
  if (!current_device().has_double) return;
  const ForcedTier forced("ozaki");
  const auto whole = [](int bound) { return random_whole_numbers(kLines * kDepth, 1, bound); };
  CHECK(report_on(whole(2), whole(127)).int8_products == 1);
  CHECK(report_on(whole(1), whole(1000)).int8_products == 3);
  CHECK(report_on(whole(1000), whole(1000)).int8_products == 4);
  CHECK(report_on(whole(2), normal_values(1)).int8_products <= 9);
  const ozaki::Report ordinary = report_on(normal_values(1), normal_values(2));
  CHECK(ordinary.int8_products <= 15);
  CHECK(ordinary.native_tiles == 0);
}

TEST_CASE("a NaN sends only its own tiles to native arithmetic") {
  if (!current_device().has_double) return;
  const ForcedTier forced("ozaki");
  std::vector<double> a = normal_values(1);
  a[40 * kDepth + 3] = NAN;
  CHECK(report_on(a, normal_values(2)).native_tiles == 3);
}

TEST_CASE("the ozaki tier is chosen by device and shape") {
  const ForcedTier unforced("");
  Device card = geforce_4090();
  const auto suits = [&](std::int64_t m, std::int64_t n, std::int64_t k) {
    return ozaki::suits(card, DType::float64, {m, n, k}, ozaki::Scope::guarded);
  };
  CHECK(suits(1024, 1024, 1024));
  CHECK(suits(8192, 8192, 256));
  CHECK(suits(256, 256, 100'000));
  CHECK_FALSE(suits(256, 256, 256));
  CHECK_FALSE(suits(8192, 8192, 16));
  CHECK_FALSE(suits(8192, 8, 8192));
  card.compute_capability = 52;
  CHECK_FALSE(suits(8192, 8192, 8192));
  card.compute_capability = 90;
  card.has_slow_double = false;
  CHECK(suits(16384, 16384, 16384));
  // Middling products, and a factorisation's updates, stay as they are where doubles are fast.
  CHECK_FALSE(suits(4096, 4096, 4096));
  CHECK_FALSE(suits(65536, 65536, 512));
  CHECK_FALSE(ozaki::suits(card, DType::float64, {4096, 4096, 4096}, ozaki::Scope::exact));
  CHECK_FALSE(ozaki::suits(card, DType::int32, {1024, 1024, 1024}, ozaki::Scope::exact));
}

}  // namespace gpula::testing
