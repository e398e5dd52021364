#pragma once

#include <string_view>

#include "gpula/array.hpp"

/// Discrete Fourier transforms of any length, and convolution. Integers become doubles.
namespace gpula {

/// `forward` multiplies by exp(-2 pi i j k / n), and `backward` by its conjugate.
enum class Direction : std::uint8_t { forward, backward };

/// The direction that divides by the length. With `orthonormal`, both divide by its square root.
enum class Normalisation : std::uint8_t { backward, orthonormal, forward };

struct FourierOptions {
  /// Starts the messages of errors.
  std::string operation = "fft";
  /// The others are a stack.
  Axes axes{-1};
  /// For each of `axes`, the length to which the data is cut or padded with zeros, if any.
  std::vector<std::optional<std::int64_t>> lengths;
  Normalisation normalisation = Normalisation::backward;
};

Array fourier_transform(const Array& a, Direction direction, const FourierOptions& options = {});
/// Forward, of real data. Along the last of the axes, only the first n / 2 + 1 terms are given.
Array real_fourier_transform(const Array& a, const FourierOptions& options = {});
/// Its inverse. The last length is the result's, and for m terms it is 2 (m - 1) unless given.
Array inverse_real_fourier_transform(const Array& a, const FourierOptions& options = {});

/// The tier that serves transforms: "vkfft" or "portable".
std::string fourier_tier(const Device& device);

/// The shifts at which two vectors overlap at all, the middle ones of those as many as the longer
/// vector has elements, or those at which the shorter lies within the longer.
enum class Overlap : std::uint8_t { full, same, valid };

/// NumPy's functions of two vectors. Long ones go through transforms, but whole numbers stay exact,
/// small sums keep their relative accuracy, and a NaN spoils only the sums that hold it.
Array convolve(const Array& a, const Array& v, Overlap overlap);
Array correlate(const Array& a, const Array& v, Overlap overlap);

}  // namespace gpula
