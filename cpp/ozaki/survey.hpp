#pragma once

#include <array>
#include <optional>

#include "device/kernel.hpp"
#include "ozaki/moduli.hpp"
#include "ozaki/ozaki.hpp"

namespace gpula::ozaki {

/// A program of kernels/ozaki/ for elements of a type.
Program program_for(const char* file, const Device& device, DType dtype);

/// An operand as its kernels see it.
struct Side {
  Array values;
  Operand operand;
  /// Of `Line`s, once it is surveyed.
  Array lines;
  Summary summary{};

  /// For a matrix whose rows are the lines.
  explicit Side(const Array& matrix);
};

struct Operands {
  Side a, b;
  /// For each depth, if the sides are balanced.
  Array shifts;

  explicit Operands(const Job& job);
  Widths exact_widths() const { return {a.summary.width, b.summary.width}; }
};

/// Fills in both sides' lines and summaries, and waits for them.
void survey(Operands& operands, bool symmetric);
/// Scales A's columns and B's rows by opposite powers of two, which evens out unlike units.
void balance(Operands& operands);

/// Of ints. A launch would need a program.
Array zeroed(std::int64_t count, const Device& device);

}  // namespace gpula::ozaki
