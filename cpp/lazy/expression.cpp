#include "lazy/expression.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "lazy/map.hpp"

namespace gpula {

namespace {

// These bound a kernel's length.
constexpr int kMostNodes = 32;
constexpr std::size_t kMostLeaves = 10;

struct Counting final : Deferred {
  void compute(const std::shared_ptr<Buffer>& out, const Storage& storage) const override {
    const Array sequence = iota(storage.bytes() / item_size(DType::int64), storage.device());
    run_map(Fusion(sequence), sequence.shape(), out, 0, {1});
  }
  std::vector<const Array*> inputs() const override { return {}; }
};

void measure_tree(Expression& expression) {
  expression.nodes = 1;
  const std::vector<const Array*> inputs = expression.inputs();
  expression.views = static_cast<int>(inputs.size());
  const auto is_scalar = [](const Operand& each) { return std::holds_alternative<Scalar>(each); };
  expression.scalars = static_cast<int>(std::count_if(expression.operands.begin(),
                                                      expression.operands.end(), is_scalar)) +
                       (expression.warning ? 1 : 0);
  auto& leaves = expression.leaves;
  leaves.clear();
  for (const Array* input : inputs) {
    const Storage& storage = *input->storage();
    if (const Expression* below = expression_of(storage)) {
      expression.nodes += below->nodes;
      expression.views += below->views - 1;
      expression.scalars += below->scalars;
      leaves.insert(leaves.end(), below->leaves.begin(), below->leaves.end());
    } else if (!is_counting(storage)) {
      leaves.emplace_back(&storage, storage.bytes());
    }
  }
  std::sort(leaves.begin(), leaves.end());
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
}

std::int64_t pinned_bytes(const Expression& expression) {
  std::int64_t bytes = 0;
  for (const auto& leaf : expression.leaves) bytes += leaf.second;
  return bytes;
}

// At most: a pointer and a layout for each view and for the result, the scalars, and the kernel's
// own.
std::int64_t argument_bytes(const Expression& expression) {
  const Shape& shape = expression.shape;
  const auto axes = std::count_if(shape.begin(), shape.end(), [](auto n) { return n > 1; });
  const std::int64_t view_bytes = 16 + 8 * std::max<std::int64_t>(axes + 1, 3);
  return (expression.views + 2) * view_bytes + expression.scalars * std::int64_t{16} + 64;
}

// Computes operands until what is left makes one kernel of modest size.
void bound_tree(Expression& expression, const Device& device, std::int64_t memory_limit) {
  for (const Array* input : expression.inputs()) {
    Storage& storage = *input->storage();
    if (expression_of(storage) && (storage.was_fused() || !axes_in_expression(*input))) {
      storage.computed();
    }
  }
  while (true) {
    measure_tree(expression);
    const bool pins_too_much =
        expression.leaves.size() > 3 && pinned_bytes(expression) > memory_limit / 4;
    if (expression.nodes <= kMostNodes && expression.leaves.size() <= kMostLeaves &&
        argument_bytes(expression) <= device.max_argument_bytes && !pins_too_much) {
      return;
    }
    Storage* largest = nullptr;
    for (const Array* input : expression.inputs()) {
      const Expression* below = expression_of(*input->storage());
      if (below && (!largest || below->nodes > expression_of(*largest)->nodes)) {
        largest = input->storage().get();
      }
    }
    if (!largest) return;
    largest->computed();
  }
}

bool host_awaits_warnings() { return !host().awaits_warnings || host().awaits_warnings(); }

}  // namespace

void Expression::compute(const std::shared_ptr<Buffer>& out, const Storage& storage) const {
  run_map(Fusion(*this, storage.device()), shape, out, 0, strides);
}

std::vector<const Array*> Expression::inputs() const {
  std::vector<const Array*> arrays;
  arrays.reserve(3);
  for (const Operand& operand : operands) {
    if (const auto* array = std::get_if<Array>(&operand)) arrays.push_back(array);
  }
  if (table) arrays.push_back(&*table);
  return arrays;
}

const Expression* expression_of(const Storage& storage) {
  return dynamic_cast<const Expression*>(storage.pending());
}

bool is_counting(const Storage& storage) {
  return dynamic_cast<const Counting*>(storage.pending()) != nullptr;
}

std::optional<Axes> axes_in_expression(const Array& view) {
  const Expression* expression = expression_of(*view.storage());
  if (!expression || view.dtype() != expression->result_dtype || view.offset() != 0 ||
      view.size() != element_count(expression->shape)) {
    return std::nullopt;
  }
  Axes axes(view.rank(), -1);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.extent(axis) == 1) continue;
    for (std::size_t source = 0; source < expression->shape.size(); ++source) {
      if (expression->shape[source] == view.extent(axis) &&
          expression->strides[source] == view.stride(axis)) {
        axes[axis] = static_cast<int>(source);
      }
    }
    if (axes[axis] < 0) return std::nullopt;
  }
  return axes;
}

Array iota(std::int64_t length, const Device& device) {
  require_valid_shape("a sequence", {length});
  return {std::make_shared<Storage>(device, length * item_size(DType::int64),
                                    std::make_unique<Counting>()),
          DType::int64,
          {length},
          {1},
          0};
}

Array defer(Expression expression, const Device& device) {
  const std::int64_t bytes = element_count(expression.shape) * item_size(expression.result_dtype);
  Context& context = context_of(device);
  // With flags of its own, an operation cannot be blamed for an earlier one's warning.
  std::optional<WarningFlags> own_flags;
  if (expression.warning) {
    expression.flags = host_awaits_warnings() ? &own_flags.emplace(context) : &context.warnings();
  }

  std::unique_lock lock(graph_of(device).mutex);
  bound_tree(expression, device, context.pool().usage().limit);
  // A wider form of its operands may well feed a reduction, and never be stored.
  constexpr std::int64_t kMostWidening = 16;
  const std::int64_t pinned = pinned_bytes(expression);
  if (bytes > kMostWidening * pinned) context.pool().require_possible(static_cast<double>(bytes));
  // A small result must not keep a large array alive.
  const bool at_once =
      own_flags || expression.table || bytes == 0 || pinned > 128 * bytes + (std::int64_t{1} << 20);
  auto work = std::make_unique<Expression>(std::move(expression));
  const DType dtype = work->result_dtype;
  Shape shape = work->shape;
  Strides strides = work->strides;
  Array result(Storage::defer(device, bytes, std::move(work)), dtype, std::move(shape),
               std::move(strides), 0);
  if (at_once) result.storage()->computed();
  lock.unlock();
  if (own_flags) own_flags->deliver();
  return result;
}

}  // namespace gpula
