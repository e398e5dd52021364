#include "lazy/plan.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "lazy/launch.hpp"

namespace gpula {

namespace {

// Work that costs more than writing its result and reading that again.
constexpr int kDearCost = 16;
constexpr std::size_t kManyLeaves = 3;
// A named result with this much behind it is a loop's state, more often than not.
constexpr int kManyNodes = 12;
// A pass that overwrites its input cannot be interrupted, so it must be short.
constexpr std::int64_t kMostOperationsInPlace = 400;

// R learns that a temporary is unreachable only when it collects, so there all seem to have names.
bool names_are_known() { return host().language != Dialect::r; }

template <typename List, typename Item>
bool is_among(const List& list, const Item& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

/// The addresses that a layout reaches: from `least` to `most`, and multiples of `period` apart.
struct Reach {
  std::int64_t least;
  std::int64_t most;
  std::int64_t period = 0;

  Reach(const Pass& pass, std::int64_t offset, const PassStrides& strides)
      : least(offset), most(offset) {
    for (int axis = 0; axis < pass.rank; ++axis) {
      (strides[axis] < 0 ? least : most) += (pass.extents[axis] - 1) * strides[axis];
      period = std::gcd(period, strides[axis]);
    }
  }

  bool may_meet(const Reach& other) const {
    const std::int64_t common = std::gcd(period, other.period);
    return least <= other.most && other.least <= most &&
           (common == 0 || (least - other.least) % common == 0);
  }
};

}  // namespace

Plan::Plan(Trace& trace, const std::vector<const Storage*>& asked,
           const std::vector<const Storage*>& held, int assigned)
    : trace_(trace), fates_(trace.visits.size()) {
  const auto count = static_cast<int>(trace.visits.size());
  for (int i = 0; i < count; ++i) weigh(i);
  if (assigned >= 0) fates_[assigned].has_first_use = true;
  int stored = assigned >= 0 ? 1 : 0;
  // Users come after their operands, and whether an operand outlives the pass depends on them.
  for (int i = count - 1; i >= 0; --i) {
    const Trace::Visit& visit = trace.visits[i];
    Storage& storage = *visit.storage;
    Fate& fate = fates_[i];
    fate.is_held = storage.holders() > (is_among(held, &storage) ? 1 : 0);
    if (!visit.is_computed) continue;
    const int storable = trace.storable_visit(storage);
    if (storable >= 0 && storable != i) continue;
    fate.has_other_readers = storage.consumers() > trace.uses_of(storage);
    const bool lives_on = fate.is_held || fate.has_other_readers || is_among(read_later_, &storage);
    fate.is_stored =
        storable == i &&
        (is_among(asked, &storage) ||
         (lives_on && is_worth_storing(i) && has_room_for(storage) && trace.pass.fits(stored + 1)));
    if (fate.is_stored) {
      ++stored;
      stored_bytes_ += storage.bytes();
    }
    for (int operand = 0; operand < visit.operand_count && lives_on && !fate.is_stored; ++operand) {
      read_later_.push_back(trace.visits[visit.operands[operand]].storage);
    }
  }
}

void Plan::weigh(int number) {
  const Trace::Visit& visit = trace_.visits[number];
  Fate& fate = fates_[number];
  if (!visit.is_computed) {
    if (visit.step >= 0 && !visit.storage->pending() && trace_.pass.varies(visit.strides)) {
      fate.leaves = std::uint64_t{1} << number % 64;
    }
    return;
  }
  const Expression& expression = *expression_of(*visit.storage);
  if (expression.lines) return;
  fate.nodes = 1;
  fate.cost = cost_of(expression);
  for (int i = 0; i < visit.operand_count; ++i) {
    Fate& below = fates_[visit.operands[i]];
    const bool was_fused = trace_.visits[visit.operands[i]].storage->was_fused();
    below.has_first_use = below.has_first_use || !visit.storage->was_fused();
    fate.nodes = std::min(fate.nodes + below.nodes, kManyNodes);
    fate.cost = std::min(fate.cost + below.cost, kDearCost);
    fate.leaves |= below.leaves;
    fate.repeats_work = fate.repeats_work || below.repeats_work || (was_fused && below.nodes > 0);
  }
}

bool Plan::is_worth_storing(int number) const {
  const Trace::Visit& visit = trace_.visits[number];
  const Storage& storage = *visit.storage;
  const Expression& expression = *expression_of(storage);
  const Fate& fate = fates_[number];
  if (expression.lines) return true;
  const bool is_named = fate.is_held && names_are_known();
  // One value for each line costs next to nothing.
  if (!trace_.pass.varies(visit.strides)) {
    return is_named || fate.has_other_readers || storage.consumers() == 0;
  }
  const std::size_t leaves = std::bitset<64>(fate.leaves).count();
  const bool is_trivial = fate.nodes == 1 && fate.cost <= kCheapCost && leaves <= 1;
  // Such as all the differences between two sets of points.
  const bool is_vast = storage.bytes() > 16 * expression.size.pinned + kLargeBytes;
  if (is_trivial || is_vast || (!fate.is_held && !fate.has_other_readers)) return false;
  if (storage.was_fused()) return fate.has_first_use;
  if (fate.has_other_readers && (fate.cost >= kDearCost || leaves >= kManyLeaves)) return true;
  return is_named && (fate.repeats_work || fate.nodes >= kManyNodes);
}

bool Plan::has_room_for(const Storage& storage) const {
  const Pool::Usage usage = context_of(storage.device()).pool().usage();
  return stored_bytes_ + storage.bytes() <= (usage.limit - usage.in_use) / 8;
}

bool Plan::is_read_later(const Storage& storage) const {
  return storage.consumers() > trace_.uses_of(storage) || is_among(read_later_, &storage);
}

bool Plan::overlaps_unsafely(const Storage& storage, DType dtype, std::int64_t offset,
                             const PassStrides& strides) const {
  return std::any_of(trace_.visits.begin(), trace_.visits.end(), [&](const Trace::Visit& visit) {
    if (visit.storage != &storage) return false;
    if (visit.step < 0 || item_size(visit.dtype) != item_size(dtype)) return true;
    if (visit.offset == offset && visit.strides == strides) return false;
    const Pass& pass = trace_.pass;
    return Reach(pass, offset, strides).may_meet(Reach(pass, visit.offset, visit.strides));
  });
}

// The memory of an input that nothing else can reach, and that is laid out like the result.
std::shared_ptr<Buffer> Plan::abandoned_memory(const Trace::Visit& result) const {
  const Pass& pass = trace_.pass;
  if (result.storage->bytes() < kLargeBytes || pass.operations() > kMostOperationsInPlace) {
    return nullptr;
  }
  for (std::size_t i = 0; i < trace_.visits.size(); ++i) {
    Storage& input = *trace_.visits[i].storage;
    if (input.pending() || fates_[i].is_held || input.bytes() != result.storage->bytes() ||
        trace_.visits[i].strides != result.strides) {
      continue;
    }
    // The one borrower is the pass's leaf. An earlier output would be a second.
    if (input.borrowers() == 1 && !is_read_later(input) &&
        !overlaps_unsafely(input, result.dtype, 0, result.strides)) {
      return input.computed();
    }
  }
  return nullptr;
}

void Plan::allocate() {
  Pass& pass = trace_.pass;
  for (std::size_t i = 0; i < fates_.size(); ++i) {
    if (!fates_[i].is_stored) continue;
    const Trace::Visit& visit = trace_.visits[i];
    results_.push_back(visit.storage->shared_from_this());
    pass.outputs.push_back({abandoned_memory(visit), visit.step, 0, visit.strides});
    overwrites_input_ = overwrites_input_ || pass.outputs.back().buffer;
  }
  trace_.mark_fused();
  for (std::size_t i = 0; i < results_.size(); ++i) {
    if (pass.outputs[i].buffer) continue;
    pass.outputs[i].buffer = context_of(*pass.device).pool().allocate(results_[i]->bytes());
    new_bytes_ += results_[i]->bytes();
  }
}

void Plan::run(Interruptible interruptible) {
  launch(trace_.pass, overwrites_input_ ? Interruptible::no : interruptible);
  for (std::size_t i = 0; i < results_.size(); ++i) {
    results_[i]->fulfil(trace_.pass.outputs[i].buffer);
  }
}

}  // namespace gpula
