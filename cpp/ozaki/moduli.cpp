#include "ozaki/moduli.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpula::ozaki {
namespace {

// The largest numbers up to 256 that are coprime in pairs.
constexpr std::array<std::int64_t, kMostModuli> kValues{256, 255, 253, 251, 247, 241, 239,
                                                        233, 229, 227, 223, 217, 211, 199,
                                                        197, 193, 191, 181, 179, 173};

unsigned weight(std::int64_t x, std::int64_t modulus) {
  return static_cast<unsigned>(((x % modulus << 32) + modulus / 2) / modulus);
}

// Of the first `count` moduli but number `left_out`.
void write_product(int count, int left_out, Modulus& entry) {
  constexpr std::int64_t kBase = std::int64_t{1} << kSumLimbBits;
  std::array<std::int64_t, kSumLimbs> limbs{1};
  for (int i = 0; i < count; ++i) {
    std::int64_t carry = 0;
    for (std::int64_t& limb : limbs) {
      const std::int64_t whole = limb * (i == left_out ? 1 : kValues.at(i)) + carry;
      limb = ((whole + kBase / 2) & (kBase - 1)) - kBase / 2;
      carry = (whole - limb) / kBase;
    }
  }
  std::transform(limbs.begin(), limbs.end(), std::begin(entry.cofactor),
                 [](std::int64_t limb) { return static_cast<int>(limb); });
}

Modulus entry_of(int count, int index) {
  const std::int64_t p = kValues.at(index);
  std::int64_t cofactor = 1;
  for (int i = 0; i < count; ++i) cofactor = cofactor * (i == index ? 1 : kValues.at(i)) % p;
  std::int64_t inverse = 1;
  while (inverse * cofactor % p != 1) ++inverse;

  Modulus entry{};
  entry.value = static_cast<unsigned>(p);
  entry.weight_of_one = weight(1, p);
  entry.weight_of_sum = weight(inverse, p);
  // The upper half has already been weighed once, as part of the sum.
  entry.weight_of_upper_half = weight(inverse << 16, p) - (entry.weight_of_sum << 16);
  std::int64_t power = 1;
  for (unsigned& of_limb : entry.weight_of_limb) {
    of_limb = weight(power, p);
    power = (power << kElementLimbBits) % p;
  }
  write_product(count, index, entry);
  return entry;
}

// By Cauchy and Schwarz, lines whose widths add up to this have a product below half that of the
// moduli. The margin lets a short fraction find the multiple in kernels/ozaki/rebuild.cl.
int capacity(int count) {
  double bits = -1;
  for (int i = 0; i < count; ++i) bits += std::log2(static_cast<double>(kValues.at(i)));
  return (static_cast<int>(kBit * bits) - 2) / 2 * 2;
}

}  // namespace

const std::vector<Modulus>& moduli(int count) {
  static const auto& tables = *[] {
    auto* all = new std::array<std::vector<Modulus>, kMostModuli + 1>;
    for (int size = 1; size <= kMostModuli; ++size) {
      std::vector<Modulus>& table = all->at(size);
      for (int i = 0; i < size; ++i) table.push_back(entry_of(size, i));
      write_product(size, -1, table.emplace_back());
    }
    return all;
  }();
  return tables.at(count);
}

Widths widths_for(int count, Widths exact) {
  constexpr int kMostWidth = (4 * kElementLimbBits - 1) * kBit;
  const int total = capacity(count);
  const int most_b = std::min(exact.b, kMostWidth);
  const int a = std::min({exact.a, kMostWidth, std::max(total / 2, total - most_b)});
  return {a, std::min(most_b, total - a)};
}

int count_for(Widths wanted) {
  int count = 1;
  for (; count <= kMostModuli; ++count) {
    const Widths allowed = widths_for(count, wanted);
    if (allowed.a == wanted.a && allowed.b == wanted.b) break;
  }
  return count;
}

}  // namespace gpula::ozaki
