#pragma once

#include "ozaki/ozaki.hpp"
#include "ozaki/units.hpp"

namespace gpula::ozaki {

/// What a native kernel should take.
double native_seconds(const Device& device, DType dtype, const Extents& extents);

/// Estimated seconds, from what the device says of itself and never from a clock, so that every
/// run makes the same choices.
class Costs {
 public:
  Costs(const Device& device, const Unit& unit, DType dtype, const Extents& extents);
  /// Those by which a product is left to the native kernel only if over half of its tiles fail.
  static Costs forced(const Extents& extents);

  double native() const { return native_; }
  /// Of reading both operands once, and telling the host.
  double survey() const { return survey_; }
  /// Of converting, multiplying and rebuilding with that many moduli.
  double products(int count) const { return conversion_ + count * per_modulus_; }
  double guard() const { return survey_ + 1.5 * per_modulus_; }
  double launches(std::int64_t blocks) const { return per_block_ * static_cast<double>(blocks); }
  /// Of computing some tiles of 32 x 32 natively.
  double repairs(std::int64_t tiles) const;

 private:
  Costs() = default;

  double native_ = 0, survey_ = 0, conversion_ = 0, per_modulus_ = 0, per_block_ = 0, per_tile_ = 0;
  std::int64_t tiles_at_once_ = 1;
};

/// What ordinary doubles need.
inline constexpr int kUsualModuli = 14;

}  // namespace gpula::ozaki
