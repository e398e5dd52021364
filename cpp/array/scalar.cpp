#include "gpula/scalar.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "array/host_conversion.hpp"

namespace gpula {
namespace {

constexpr std::int32_t kIntegerNa = std::numeric_limits<std::int32_t>::min();
constexpr std::uint32_t kFloatNaBits = 0x7FC007A2;
constexpr std::uint64_t kDoubleNaBits = 0x7FF80000000007A2;

template <typename To>
To bits_at(const void* bytes) {
  To value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// A plain conversion would shift NA's mark out of place.
float narrowed(double value) {
  const bool is_na = std::isnan(value) && (bits_at<std::uint64_t>(&value) & 0xFFFFFFFF) == 1954;
  return is_na ? bits_at<float>(&kFloatNaBits) : static_cast<float>(value);
}

double widened(float value) {
  const bool is_na = (bits_at<std::uint32_t>(&value) & 0x7FBFFFFF) == (kFloatNaBits & 0x7FBFFFFF);
  return is_na ? bits_at<double>(&kDoubleNaBits) : value;
}

}  // namespace

Scalar::Scalar(bool value) : Scalar(DType::boolean, &value, true) {}
Scalar::Scalar(int value) : Scalar(std::int64_t{value}) {}
Scalar::Scalar(std::int64_t value) : Scalar(DType::int64, &value, true) {}
Scalar::Scalar(std::uint64_t value) : Scalar(DType::uint64, &value, true) {}
Scalar::Scalar(double value) : Scalar(DType::float64, &value, true) {}

Scalar Scalar::complex(double real, double imaginary) {
  const std::array parts{real, imaginary};
  return {DType::complex128, parts.data(), true};
}

Scalar Scalar::na(DType dtype) { return Scalar(DType::r_integer, &kIntegerNa).to(dtype); }

Scalar::Scalar(DType dtype, const void* element, bool weak) : dtype_(dtype), weak_(weak) {
  std::memcpy(bytes_.data(), element, item_size(dtype));
}

double Scalar::real() const {
  if (real_part_of(dtype_) == DType::float64) return bits_at<double>(data());
  if (real_part_of(dtype_) == DType::float32) return widened(bits_at<float>(data()));
  if (is_na()) return bits_at<double>(&kDoubleNaBits);
  return dtype_ == DType::uint64 ? static_cast<double>(bits_at<std::uint64_t>(data()))
                                 : static_cast<double>(integer());
}

double Scalar::imaginary() const {
  if (dtype_ == DType::complex128) return bits_at<double>(&bytes_[8]);
  return dtype_ == DType::complex64 ? widened(bits_at<float>(&bytes_[4])) : 0;
}

std::int64_t Scalar::integer() const {
  if (is_floating(dtype_)) {
    const double value = real();
    if (value >= 0x1p63 && value < 0x1p64) {
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(value));
    }
    return std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value)
                                    : std::numeric_limits<std::int64_t>::min();
  }
  // The unused bytes are zero, so only a sign needs spreading.
  const auto bits = bits_at<std::uint64_t>(data());
  const auto spare = kind_of(dtype_) == Kind::unsigned_integer ? 0 : 64 - 8 * item_size(dtype_);
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

bool Scalar::is_na() const {
  if (is_r_type(dtype_)) return bits_at<std::int32_t>(data()) == kIntegerNa;
  if (!is_floating(dtype_)) return false;
  const float narrow = narrowed(real());
  return bits_at<std::uint32_t>(&narrow) == kFloatNaBits;
}

bool Scalar::fits(DType dtype) const {
  if (!is_integer(dtype) || !is_integer(dtype_) || is_na()) return true;
  const Scalar converted = to(dtype);
  return converted.integer() == integer() && (converted.real() < 0) == (real() < 0);
}

Scalar Scalar::to(DType dtype) const {
  if (dtype == dtype_) return {dtype, data()};
  if (is_floating(dtype)) {
    const std::array wide{real(), is_na() ? real() : imaginary()};
    const std::array narrow{narrowed(wide[0]), narrowed(wide[1])};
    return needs_double(dtype) ? Scalar(dtype, wide.data()) : Scalar(dtype, narrow.data());
  }
  std::int64_t value =
      kind_of(dtype) == Kind::boolean ? real() != 0 || imaginary() != 0 : integer();
  if (dtype == DType::r_logical && std::isnan(real())) value = kIntegerNa;
  if (dtype == DType::r_integer && !(std::abs(real()) < 0x1p31)) value = kIntegerNa;
  if (dtype == DType::int64 && is_na()) value = std::numeric_limits<std::int64_t>::min();
  return {dtype, &value};
}

void convert_on_host(const void* from, DType from_dtype, void* to, DType to_dtype,
                     std::int64_t count) {
  if (from_dtype == DType::float64 && to_dtype == DType::float32) {
    const auto* wide = static_cast<const double*>(from);
    for (std::int64_t i = 0; i < count; ++i) static_cast<float*>(to)[i] = narrowed(wide[i]);
  } else if (from_dtype == DType::float32 && to_dtype == DType::float64) {
    const auto* narrow = static_cast<const float*>(from);
    for (std::int64_t i = 0; i < count; ++i) static_cast<double*>(to)[i] = widened(narrow[i]);
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      const Scalar value(from_dtype, static_cast<const char*>(from) + i * item_size(from_dtype));
      std::memcpy(static_cast<char*>(to) + i * item_size(to_dtype), value.to(to_dtype).data(),
                  item_size(to_dtype));
    }
  }
}

}  // namespace gpula
