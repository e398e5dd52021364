#pragma once

#include <optional>

#include "array/access.hpp"
#include "array/storage.hpp"
#include "device/warning_flags.hpp"
#include "gpula/elementwise.hpp"
#include "lazy/folds.hpp"
#include "lazy/operations.hpp"

namespace gpula {

/// What one operation does, apart from what it does that to.
struct Application {
  const Operation* operation = nullptr;
  Dialect dialect = Dialect::numpy;
  /// What the operands are converted to, and what comes out.
  DType operand_dtype = DType::float64;
  DType result_dtype = DType::float64;
  /// For the operation "fold", which is a reduction.
  Fold fold = Fold::sum;
  bool skips_missing = false;
};

/// The most reductions in one pass, and in one chain within it.
inline constexpr int kMostFolds = 6;
inline constexpr int kMostChainedFolds = 3;

/// At least the size of a tree of pending work.
struct TreeSize {
  int nodes = 1;
  /// The storages that it reads, and their bytes.
  int leaves = 0;
  std::int64_t pinned = 0;
  /// The most reductions on a path to a leaf.
  int folds = 0;
};

/// One operation that has not been run.
struct Expression final : Deferred, Application {
  /// Arrays are broadcast to `shape()`, but for a reduction's, whose reduced axes are 1 there.
  std::vector<Operand> operands;
  /// The dense layout that the result will have.
  SharedLayout layout;
  /// Null unless it is a reduction.
  std::shared_ptr<const Lines> lines;
  /// The array whose memory "look_up" reads.
  std::optional<Array> table;
  /// R's warning, if the operation can give one. It becomes `none` once a kernel has looked for it,
  /// so that a value that is computed twice warns once.
  std::shared_ptr<Warning> warning;
  /// Where that is flagged.
  WarningFlags* flags = nullptr;

  TreeSize size;

  const Shape& shape() const { return layout->shape; }
  const Strides& strides() const { return layout->strides; }

  void fill(Storage& storage) const override;
  Inputs inputs() const override;
  bool has_replaceable_inputs() const override { return true; }

  template <typename Visit>
  void for_each_input(Visit visit) const {
    for (const Operand& operand : operands) {
      if (const auto* array = std::get_if<Array>(&operand)) visit(*array);
    }
    if (table) visit(*table);
  }
};

/// The result of `expression`, computed later unless that would be unsafe or wasteful.
Array defer(Expression expression, const Device& device);

// These need the graph's lock.

/// Null unless the storage is a pending expression.
const Expression* expression_of(const Storage& storage);
/// Whether it is `iota`'s: int64 elements that equal their own positions, and take no memory.
bool is_counting(const Storage& storage);

/// The operand with the most pending work behind it, or null.
Storage* largest_pending_operand(const Expression& expression);
/// Whether a pending reduction is among the expression's operands, or theirs.
bool waits_for_fold(const Expression& expression);

/// For each axis of a view of a pending element-wise result, the result's axis that it is, or -1 if
/// its extent is 1. Empty unless the view holds every element once.
std::optional<Axes> axes_in_expression(const Array& view);

}  // namespace gpula
