#pragma once

#include <tuple>

#include "device/program.hpp"
#include "gpula/fourier.hpp"

namespace gpula {

/// One transform of each line of a row-major array with the axes (outer, length, inner).
struct LineTransform {
  Direction direction;
  /// Whether the signal is real, and the spectrum has `length / 2 + 1` terms. `inner` is then 1.
  bool is_real;
  /// Whether the result is divided by `length`, which only a backward transform may ask.
  bool divides;
  DType complex_dtype;
  std::int64_t outer;
  /// At least 2.
  std::int64_t length;
  std::int64_t inner;

  bool is_forward() const { return direction == Direction::forward; }
  Array new_signal(const Device& device) const;
  Array new_spectrum(const Device& device) const;
  Array new_input(const Device& device) const {
    return is_forward() ? new_signal(device) : new_spectrum(device);
  }
  Array new_output(const Device& device) const {
    return is_forward() ? new_spectrum(device) : new_signal(device);
  }
  auto key() const {
    return std::tuple(direction, is_real, divides, complex_dtype, outer, length, inner);
  }
};

/// A file of kernels/fourier/ for this type.
Program fourier_program(std::string_view file, DType complex_dtype);

// Each tier gives a new array. One that makes a real signal may overwrite its input.

/// Stockham's passes, and Bluestein's method for lengths with a prime factor above 13.
Array portable_transform(const LineTransform& transform, const Array& input);
/// Nothing if VkFFT has no plan that gets a known transform right.
std::optional<Array> planned_transform(const LineTransform& transform, const Array& input);

}  // namespace gpula
