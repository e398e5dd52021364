#pragma once

#include "lazy/pass.hpp"

namespace gpula {

/// Turns pending expressions into the steps of a pass. It computes nothing: what cannot be part of
/// the pass is listed in `blockers`, and the caller computes that and traces again. Hold the
/// graph's lock for as long as a trace lives.
class Trace {
 public:
  /// One way in which the pass sees a storage. Operands come before their users.
  struct Visit {
    Storage* storage;
    DType dtype;
    std::int64_t offset;
    PassStrides strides;
    int step;
    /// Whether the pass computes it, as against reading it.
    bool is_computed;
    /// The visits of its array operands. Last among them is a look-up's table, which has no step.
    int operand_count = 0;
    std::array<int, 7> operands{};
  };

  Pass pass;
  std::vector<Visit> visits;
  std::vector<std::shared_ptr<Storage>> blockers;

  /// The pass starts with these axes. A reduction that it meets may add its own.
  Trace(const Device& device, const Shape& shape, bool takes_folds);

  /// Adds a view of the pass's first shape, and returns its visit.
  int add(const Array& view);
  /// The same, for a view that will be stored with these strides.
  int add(const Array& view, const PassStrides& stored);
  /// Adds a pending result whose axes, but for those of extent 1, are the pass's first.
  int add_result(Storage& storage);
  int add(const Scalar& scalar);

  // These add nothing, and return false, unless all the new work suits the pass.

  /// Adds a pending reduction over lines like the pass's.
  bool try_fold(Storage& storage);
  /// Adds a pending element-wise result of which a visit of as many elements is an operand.
  bool try_reader(Storage& storage, int visit);
  /// Adds a pending result that has the first result's shape, and shares some memory or work.
  bool try_sibling(Storage& storage, int outputs);

  /// Computes the blockers, if there are any, after which the trace is of no further use.
  bool compute_blockers();
  /// Says of each result that the pass computes that it was computed once already.
  void mark_fused();

  /// The first visit of a storage that can be stored from this pass, or -1.
  int storable_visit(const Storage& storage) const;
  /// How many operands of the results that the pass computes are this storage.
  int uses_of(const Storage& storage) const;
  bool has_visited(const Storage& storage) const;

 private:
  /// For each axis of an expression, the pass's axis that it runs along, or -1.
  using AxisMap = std::array<std::int8_t, kMaxRank>;

  void reserve_for(const Expression& expression);
  /// `user_size` counts the elements of the result that reads it.
  int visit(Storage& storage, DType dtype, std::int64_t offset, const PassStrides& strides,
            std::int64_t user_size);
  int visit(const Array& operand, const AxisMap& axes, std::int64_t user_size);
  std::optional<AxisMap> axes_of(const Expression& expression, const PassStrides& strides) const;
  bool is_worth_repeating(const Storage& storage) const;
  bool place_fold(const Lines& lines, AxisMap& axes);
  void compute(Visit& visit, const Expression& expression, const AxisMap& axes);
  void read(Visit& visit);
  int converted(int step, DType dtype);
  int append(Step step);
  void watch_for_warning(Step& step, const Expression& expression);
  bool try_visit(Storage& storage, const PassStrides& strides, bool must_share);
  void note_what_varies();
  bool suits_its_lines();
  void check(int root);

  bool takes_folds_;
  /// The array operands of each result that is computed, however often it is visited.
  std::vector<const Storage*> operands_;
  /// The first result's strides, which order the axes that a reduction may take as its own.
  PassStrides order_{};
  /// The outputs that the pass must have room for.
  int outputs_ = 1;
};

/// Whether a value of this cost, in simple operations, is better computed again than stored.
inline constexpr int kCheapCost = 4;
/// What one operation adds to that.
int cost_of(const Application& application);

}  // namespace gpula
