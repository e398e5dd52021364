#include <algorithm>

#include "array/access.hpp"
#include "gpula/views.hpp"
#include "lazy/fusion.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/launch.hpp"
#include "lazy/one_offs.hpp"
#include "lazy/plan.hpp"

namespace gpula {
namespace {

/// One write through a view. Hold the graph's lock.
class Assignment {
 public:
  explicit Assignment(const Array& target)
      : target_(target),
        storage_(*target.storage()),
        can_replace_(storage_.borrowers() == 0 && storage_.graph().walkers == 0) {
    for (int axis = 0; axis < target.rank(); ++axis) {
      strides_[axis] = target.extent(axis) == 1 ? 0 : target.stride(axis);
    }
  }

  void write(const Scalar& value) {
    Trace trace(target_.device(), target_.shape(), false);
    const int step = trace.add(value);
    release_readers_and_write(trace.pass, step);
  }

  /// `value` has the target's shape and type. Returns whether that took much memory.
  bool write(std::optional<Array> value) {
    std::optional<Graph::Walk> walk(storage_.graph());
    unfuse_if_one_off(*value->storage());
    bool takes_folds = true;
    while (true) {
      Trace trace(target_.device(), target_.shape(), takes_folds);
      const int root = trace.add(*value, strides_);
      if (trace.compute_blockers()) continue;
      const int step = trace.visits[root].step;
      Plan plan(trace, {}, {value->storage().get()}, root);
      const bool overlaps =
          plan.overlaps_unsafely(storage_, target_.dtype(), target_.offset(), strides_);
      const bool in_place = !overlaps && !plan.is_read_later(storage_);
      if (in_place || is_better_in_new_memory(overlaps)) {
        return write_with_plan(trace.pass, plan, step, in_place);
      }
      if (overlaps) {
        value = snapshot_of(*value);
      } else if (trace.pass.lines) {
        // The readers that have to be computed first might need the same reductions.
        takes_folds = false;
      } else {
        trace.mark_fused();
        // The value dies here if nothing else holds it, and so is not among those readers.
        value.reset();
        walk.reset();
        release_readers_and_write(trace.pass, step);
        return false;
      }
    }
  }

 private:
  // The old memory is then left to the pending readers, and the value may overlap it in any way.
  bool is_better_in_new_memory(bool overlaps) const {
    return can_replace_ && target_.bytes() * (overlaps ? 2 : 1) >= storage_.bytes() &&
           storage_.has_room_for_copy() && storage_.can_move_readers();
  }

  std::shared_ptr<Buffer> new_memory() const {
    std::shared_ptr<Buffer> memory = context_of(target_).pool().allocate(storage_.bytes());
    const bool is_dense = target_.is_contiguous(target_.nearest_order());
    if (is_dense && target_.bytes() == storage_.bytes()) return memory;
    const DType dtype = item_size(target_.dtype()) == 1 ? DType::uint8 : target_.dtype();
    const Shape all{storage_.bytes() / item_size(dtype)};
    Fusion({target_.storage(), dtype, all, {1}, 0}).store(all, memory, {1});
    return memory;
  }

  static Array snapshot_of(const Array& value) {
    Shape shape = value.shape();
    for (int axis = 0; axis < value.rank(); ++axis) {
      if (value.stride(axis) == 0) shape[axis] = 1;
    }
    const Array snapshot =
        copy({value.storage(), value.dtype(), shape, value.strides(), value.offset()});
    readable(snapshot);
    return broadcast_to(snapshot, value.shape());
  }

  bool write_with_plan(Pass& pass, Plan& plan, int step, bool in_place) {
    plan.allocate();
    const std::shared_ptr<Buffer> out = in_place ? storage_.overwritten() : new_memory();
    pass.outputs.push_back({out, step, target_.offset(), strides_});
    plan.run(in_place ? Interruptible::no : Interruptible::yes);
    if (!in_place) storage_.replace_values(out);
    return plan.is_large() || (!in_place && storage_.bytes() >= kLargeBytes);
  }

  void release_readers_and_write(Pass& pass, int step) {
    pass.outputs.push_back({writable(target_), step, target_.offset(), strides_});
    launch(pass, Interruptible::no);
  }

  const Array& target_;
  Storage& storage_;
  bool can_replace_;
  PassStrides strides_{};
};

Array conformed(Array value, const Array& target) {
  require_same_device("assignment", target, value);
  while (value.rank() > target.rank() && value.extent(0) == 1) value = select(value, 0, 0);
  if (value.dtype() != target.dtype()) value = astype(value, target.dtype());
  if (value.shape() != target.shape()) value = broadcast_to(value, target.shape());
  return value;
}

bool is_same_view(const Array& a, const Array& b) {
  return a.storage() == b.storage() && a.offset() == b.offset() && a.strides() == b.strides();
}

}  // namespace

void assign(const Array& target, Operand value) {
  require_distinct_elements("assignment", target);
  Graph& graph = target.storage()->graph();
  const std::lock_guard lock(graph.mutex);
  // First, so that the value does not keep the inputs of a pending target alive.
  readable(target);
  if (const auto* scalar = std::get_if<Scalar>(&value)) {
    const Scalar element = checked_scalar("assignment", *scalar, target.dtype());
    if (target.size() > 0) Assignment(target).write(element);
    return;
  }
  Array source = conformed(std::get<Array>(std::move(value)), target);
  // Python ends `x[a:b] += y` by assigning the view to itself.
  if (target.size() == 0 || is_same_view(source, target)) return;
  if (Assignment(target).write(std::move(source)) && graph.walkers == 0) graph.settle_brief();
}

}  // namespace gpula
