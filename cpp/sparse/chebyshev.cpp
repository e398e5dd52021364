#include "sparse/chebyshev.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/hooks.hpp"

namespace gpula {

ChebyshevFilter ChebyshevFilter::separating(double low, double high, double edge,
                                            bool is_two_sided) {
  constexpr double kHighestDegree = 255;
  // Beyond this much growth at the edge, a higher degree wastes products.
  constexpr double kGrowth = 1.2;
  const double least_gap = (high - low) * std::pow(kGrowth / kHighestDegree, 2);
  if (is_two_sided) edge = std::abs(edge);
  const bool is_above = edge > (low + high) / 2;
  if (is_above) {
    high = std::min(high, edge - least_gap);
  } else {
    low = std::max(low, edge + least_gap);
  }
  if (is_two_sided) low = -high;
  const double degree = kGrowth * std::sqrt((high - low) / (is_above ? edge - high : low - edge));
  return {low, high, degree >= 1 ? static_cast<int>(std::min(degree, kHighestDegree)) | 1 : 1};
}

LinearMap ChebyshevFilter::of(LinearMap map, const Array& locked, double largest) const {
  const double centre = (low + high) / 2;
  const double radius = (high - low) / 2;
  // Errors along the locked vectors grow with each step, and are removed before they matter.
  const double growth = std::acosh(std::max((largest + std::abs(centre)) / radius, 1.0));
  const double steps = -std::log(tightest_tolerance(locked.dtype())) / 2 / growth;
  const int period = static_cast<int>(std::clamp<double>(steps, 1, degree));
  return [=, map = std::move(map), degree = degree](const Array& x) {
    Array earlier = x;
    Array latest = x;
    for (int step = 0; step < degree; ++step) {
      check_interrupt();
      if (step > 0 && step % period == 0) {
        latest = projected_off(locked, latest);
        if (period > 1) earlier = projected_off(locked, earlier);
      }
      const Array shifted = minus(map(latest), times(latest, centre));
      earlier = std::exchange(latest, minus(times(shifted, (step == 0 ? 1 : 2) / radius),
                                            times(earlier, step == 0 ? 0.0 : 1.0)));
    }
    return latest;
  };
}

double ChebyshevFilter::source_of(double value) const {
  const double place = std::abs(value) <= 1
                           ? value
                           : std::copysign(std::cosh(std::acosh(std::abs(value)) / degree), value);
  return (low + high) / 2 + place * (high - low) / 2;
}

double ChebyshevFilter::source_residual(double value, double residual) const {
  return residual / std::max(std::abs(value), 1.0) * (high - low) / 2;
}

}  // namespace gpula
