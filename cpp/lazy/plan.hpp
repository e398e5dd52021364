#pragma once

#include "lazy/trace.hpp"

namespace gpula {

/// Decides which of the results that a pass computes are also stored, and runs the pass. A result
/// that is not stored stays pending. Hold the graph's lock, as a walker.
class Plan {
 public:
  /// `asked` are the results that must be stored, and `held` those to which the caller has one
  /// reference only for the pass's sake. `assigned` is the visit, if any, that a target gets.
  Plan(Trace& trace, const std::vector<const Storage*>& asked,
       const std::vector<const Storage*>& held, int assigned = -1);

  /// Whether any pending result will still read the storage after the pass.
  bool is_read_later(const Storage& storage) const;
  /// Whether writing through this layout could change what another work-item has yet to read.
  bool overlaps_unsafely(const Storage& storage, DType dtype, std::int64_t offset,
                         const PassStrides& strides) const;

  /// Gives the stored results their memory. The trace's visits may be gone after that, because
  /// an allocation can run the host's collector, and with it any code.
  void allocate();
  /// Launches the pass, to which the caller may have added an output.
  void run(Interruptible interruptible);
  /// Whether the pass took much new memory.
  bool is_large() const { return new_bytes_ >= kLargeBytes; }

 private:
  /// What is known of one visit.
  struct Fate {
    /// Of the pending work behind it.
    int nodes = 0;
    int cost = 0;
    std::uint64_t leaves = 0;
    bool repeats_work = false;
    /// Whether something outside the pass may yet ask for it.
    bool is_held = false;
    bool has_other_readers = false;
    bool has_first_use = false;
    bool is_stored = false;
  };

  void weigh(int visit);
  bool is_worth_storing(int visit) const;
  bool has_room_for(const Storage& storage) const;
  std::shared_ptr<Buffer> abandoned_memory(const Trace::Visit& result) const;

  Trace& trace_;
  std::vector<Fate> fates_;
  /// The operands of the results that stay pending and alive.
  std::vector<const Storage*> read_later_;
  std::vector<std::shared_ptr<Storage>> results_;
  std::int64_t stored_bytes_ = 0;
  std::int64_t new_bytes_ = 0;
  bool overwrites_input_ = false;
};

}  // namespace gpula
