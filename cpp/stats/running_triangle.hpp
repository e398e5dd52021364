#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// The R of a real matrix's QR, brought up to date with each further block of rows.
class RunningTriangle {
 public:
  /// `operation` starts the error for values that are not finite.
  explicit RunningTriangle(const char* operation) : operation_(operation) {}

  /// `rows` is a stack of one matrix.
  void add(const Array& rows);
  /// Likewise a stack. At least one block must have been added.
  const Array& r() const { return r_.value(); }

 private:
  const char* operation_;
  std::optional<Array> r_;
};

}  // namespace gpula
