#pragma once

#include <catch2/catch.hpp>
#include <random>
#include <vector>

#include "gpula/array.hpp"
#include "os/os.hpp"

namespace gpula::testing {

/// Sets GPULA_GEMM for its lifetime, and then puts back what the whole run was given.
class ForcedTier {
 public:
  explicit ForcedTier(const char* tier) { setenv("GPULA_GEMM", tier, 1); }
  ForcedTier(const ForcedTier&) = delete;
  ForcedTier& operator=(const ForcedTier&) = delete;
  ~ForcedTier() { setenv("GPULA_GEMM", before_.c_str(), 1); }

 private:
  std::string before_ = os::environment("GPULA_GEMM").value_or("");
};

/// The real types that the current device has.
inline std::vector<DType> real_dtypes() {
  if (current_device().has_double) return {DType::float32, DType::float64};
  return {DType::float32};
}

/// Row-major `values` as an array of `dtype` on the current device.
inline Array make(const std::vector<double>& values, const Shape& shape, DType dtype) {
  return upload(values.data(), shape, DType::float64, Order::row_major, current_device(), dtype);
}

inline Array make(const std::vector<double>& values, DType dtype) {
  return make(values, {static_cast<std::int64_t>(values.size())}, dtype);
}

/// The elements in row-major order.
inline std::vector<double> values_of(const Array& array) {
  std::vector<double> values(array.size());
  download(array, values.data(), Order::row_major, DType::float64);
  return values;
}

/// Whole numbers, so that sums and products of them are exact in any order.
inline std::vector<double> random_whole_numbers(std::int64_t count, unsigned seed, int bound = 9) {
  std::mt19937 engine(seed);
  std::uniform_int_distribution<int> draw(-bound, bound);
  std::vector<double> values(count);
  for (double& value : values) value = draw(engine);
  return values;
}

}  // namespace gpula::testing
