#pragma once

#include <array>
#include <cstdint>

#include "gpula/dtype.hpp"

namespace gpula {

/// One number on the host. A weak scalar, such as a literal, adapts to the array that it meets:
/// a float array times 0.5 stays float.
class Scalar {
 public:
  // The conversions are implicit so that literals serve as operands. All give weak scalars.
  Scalar(bool value);
  Scalar(int value);
  Scalar(std::int64_t value);
  Scalar(std::uint64_t value);
  Scalar(double value);
  static Scalar complex(double real, double imaginary);
  /// R's missing value, in a floating type, an R type or int64.
  static Scalar na(DType dtype);

  /// Copies one element of `dtype` from `element`.
  Scalar(DType dtype, const void* element, bool weak = false);

  DType dtype() const { return dtype_; }
  bool weak() const { return weak_; }
  const void* data() const { return bytes_.data(); }

  /// The real part. NA in an R type gives the double NA.
  double real() const;
  double imaginary() const;
  std::int64_t integer() const;
  bool is_na() const;

  /// Whether an integer value lies in the range of `dtype`.
  bool fits(DType dtype) const;
  /// Converts as `astype` does. The result is not weak.
  Scalar to(DType dtype) const;

 private:
  alignas(8) std::array<unsigned char, 16> bytes_{};
  DType dtype_;
  bool weak_;
};

}  // namespace gpula
