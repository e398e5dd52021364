#pragma once

#include <vector>

#include "device/arguments.hpp"

namespace gpula::ozaki {

#include "ozaki/layout.shared.cl"

/// The first `count` moduli with their weights, and after them their product.
const std::vector<Modulus>& moduli(int count);

/// The logarithms, in `kBit`s, of the 2-norms that A's and B's scaled lines may have.
struct Widths {
  int a, b;
};

/// How `count` moduli are shared between operands that would be held exactly at `exact`.
Widths widths_for(int count, Widths exact);
/// The fewest moduli that allow `wanted`, or more than `kMostModuli`.
int count_for(Widths wanted);

}  // namespace gpula::ozaki
