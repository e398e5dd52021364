#pragma once

#include <optional>

#include "array/storage.hpp"
#include "device/warning_flags.hpp"
#include "gpula/elementwise.hpp"
#include "lazy/operations.hpp"

namespace gpula {

/// One operation that has not been run.
struct Expression final : Deferred {
  const Operation* operation = nullptr;
  Dialect dialect = Dialect::numpy;
  /// Arrays are broadcast to `shape`.
  std::vector<Operand> operands;
  /// What the operands are converted to, and what comes out.
  DType operand_dtype = DType::float64;
  DType result_dtype = DType::float64;
  Shape shape;
  /// The dense layout that the result will have.
  Strides strides;
  /// The array whose memory "look_up" reads.
  std::optional<Array> table;
  /// R's warning, if the operation can give one. It becomes `none` once a kernel has looked for it,
  /// so that a value that is computed twice warns once.
  std::shared_ptr<Warning> warning;
  /// Where that is flagged.
  WarningFlags* flags = nullptr;

  /// The size of the tree below, and the computed storages at its leaves, with their sizes.
  int nodes = 1;
  std::vector<std::pair<const Storage*, std::int64_t>> leaves;
  /// The kernel's arguments for that tree. A warning's flag counts as a scalar.
  int views = 0;
  int scalars = 0;

  void compute(const std::shared_ptr<Buffer>& out, const Storage& storage) const override;
  std::vector<const Array*> inputs() const override;
};

/// The result of `expression`, computed later unless that would be unsafe or wasteful.
Array defer(Expression expression, const Device& device);

// These need the graph's lock.

/// Null unless the storage is a pending expression.
const Expression* expression_of(const Storage& storage);
/// Whether it is `iota`'s: int64 elements that equal their own positions, and take no memory.
bool is_counting(const Storage& storage);

/// For each axis of a view of a pending result, the result's axis that it is, or -1 if its extent
/// is 1. Empty unless the view holds every element once, as fusion needs.
std::optional<Axes> axes_in_expression(const Array& view);

}  // namespace gpula
