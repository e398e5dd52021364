#pragma once

#include <atomic>

#include "gpula/elementwise.hpp"

namespace gpula {

/// Counter-based random numbers. A seed gives the same stream on every device, and each call
/// draws the next part of it, filling the result in `order`. Draws fuse with the element-wise
/// work that consumes them.
class Generator {
 public:
  explicit Generator(std::uint64_t seed, std::uint64_t position = 0)
      : seed_(seed), position_(position) {}

  /// In [0, 1).
  Array uniform(const Shape& shape, DType dtype, const Device& device,
                Order order = Order::row_major);
  /// Mean 0 and variance 1.
  Array normal(const Shape& shape, DType dtype, const Device& device,
               Order order = Order::row_major);
  /// From `low` to `high`, both included.
  Array integers(std::int64_t low, std::int64_t high, const Shape& shape, DType dtype,
                 const Device& device, Order order = Order::row_major);
  /// Draws by a row of the operation table, such as "rgamma", with parameters that broadcast to
  /// `shape`. Those outside the distribution's domain give NaN. Counts come as reals.
  Array sample(std::string_view distribution, const std::vector<Operand>& parameters,
               const Shape& shape, DType dtype, const Device& device,
               Order order = Order::row_major, Dialect dialect = Dialect::numpy);

  std::uint64_t seed() const { return seed_; }
  std::uint64_t position() const { return position_; }

 private:
  std::uint64_t seed_;
  std::atomic<std::uint64_t> position_;
};

}  // namespace gpula
