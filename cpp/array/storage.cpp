#include "array/storage.hpp"

#include <algorithm>
#include <map>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "lazy/map.hpp"

namespace gpula {
namespace {

// These bound a kernel's length, and keep its arguments within the 1 KiB that OpenCL promises.
constexpr int kMostNodes = 32;
constexpr std::size_t kMostLeaves = 10;

template <typename Visit>
void for_each_array(const Expression& expression, Visit visit) {
  for (const Operand& operand : expression.operands) {
    if (const auto* array = std::get_if<Array>(&operand)) visit(*array);
  }
  if (expression.table) visit(*expression.table);
}

void measure_tree(Expression& expression) {
  expression.nodes = 1;
  auto& leaves = expression.leaves;
  leaves.clear();
  for_each_array(expression, [&](const Array& array) {
    const Storage& storage = *array.storage();
    if (const Expression* below = storage.pending()) {
      expression.nodes += below->nodes;
      leaves.insert(leaves.end(), below->leaves.begin(), below->leaves.end());
    } else if (!storage.is_counting()) {
      leaves.emplace_back(&storage, storage.bytes());
    }
  });
  std::sort(leaves.begin(), leaves.end());
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
}

std::int64_t pinned_bytes(const Expression& expression) {
  std::int64_t bytes = 0;
  for (const auto& leaf : expression.leaves) bytes += leaf.second;
  return bytes;
}

// Drops dead and computed entries each time the list would have to grow.
void append_pending(std::vector<std::weak_ptr<Storage>>& list,
                    const std::shared_ptr<Storage>& storage) {
  if (list.size() == list.capacity()) {
    const auto is_done = [](const std::weak_ptr<Storage>& entry) {
      const std::shared_ptr<Storage> alive = entry.lock();
      return !alive || !alive->pending();
    };
    list.erase(std::remove_if(list.begin(), list.end(), is_done), list.end());
    list.reserve(2 * list.size());
  }
  list.push_back(storage);
}

}  // namespace

Graph& graph_of(const Device& device) {
  refuse_forked_child();
  static auto& graphs = *[] {
    auto* all = new std::map<const Device*, Graph>;
    for (const Device* each : devices()) (*all)[each];
    return all;
  }();
  return graphs.at(&device);
}

std::optional<Axes> axes_in_expression(const Array& view) {
  const Expression* expression = view.storage()->pending();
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

std::shared_ptr<Storage> Storage::allocate(const Device& device, std::int64_t bytes) {
  auto storage = std::make_shared<Storage>(device, bytes);
  storage->buffer_ = context_of(device).pool().allocate(bytes);
  return storage;
}

std::shared_ptr<Storage> Storage::counting(const Device& device, std::int64_t length) {
  return std::make_shared<Storage>(device, length * item_size(DType::int64));
}

void Storage::bound_tree(Expression& expression, std::int64_t memory_limit) {
  for_each_array(expression, [](const Array& array) {
    Storage& storage = *array.storage();
    if (storage.pending_ && (storage.spent_ || !axes_in_expression(array))) storage.computed();
  });
  while (true) {
    measure_tree(expression);
    const bool pins_too_much =
        expression.leaves.size() > 3 && pinned_bytes(expression) > memory_limit / 4;
    if (expression.nodes <= kMostNodes && expression.leaves.size() <= kMostLeaves &&
        !pins_too_much) {
      return;
    }
    Storage* largest = nullptr;
    for_each_array(expression, [&](const Array& array) {
      const Expression* below = array.storage()->pending();
      if (below && (!largest || below->nodes > largest->pending_->nodes)) {
        largest = array.storage().get();
      }
    });
    if (!largest) return;
    largest->computed();
  }
}

Array Storage::defer(Expression expression, const Device& device) {
  const std::int64_t bytes = element_count(expression.shape) * item_size(expression.result_dtype);
  const Pool& pool = context_of(device).pool();
  pool.require_possible(static_cast<double>(bytes));
  const auto storage = std::make_shared<Storage>(device, bytes);
  Array result(storage, expression.result_dtype, expression.shape, expression.strides, 0);

  const char* warning = expression.warning;
  {
    const std::lock_guard lock(storage->graph_.mutex);
    bound_tree(expression, pool.usage().limit);
    // A small result must not keep a large array alive.
    bool at_once = warning || expression.table || bytes == 0 ||
                   pinned_bytes(expression) > 128 * bytes + (std::int64_t{1} << 20);
    storage->pending_ = std::make_unique<Expression>(std::move(expression));
    for_each_array(*storage->pending_, [&](const Array& array) {
      at_once |= array.storage()->exposed_;
      append_pending(array.storage()->readers_, storage);
    });
    if (at_once) {
      storage->computed();
    } else {
      append_pending(storage->graph_.pending, storage);
    }
    if (warning && !take_alarm(device)) warning = nullptr;
  }
  if (warning) warn(warning);
  return result;
}

std::shared_ptr<Buffer> Storage::computed() {
  refuse_forked_child();
  const std::lock_guard lock(graph_.mutex);
  if (buffer_) return buffer_;
  std::shared_ptr<Buffer> buffer = context_of(device_).pool().allocate(bytes_);
  if (buffer_) return buffer_;  // The host's collector ran code that needed this value.
  if (pending_) {
    run_map(Fusion(*pending_, device_), pending_->shape, buffer, 0, pending_->strides);
  } else {
    const Array sequence = iota(bytes_ / item_size(DType::int64), device_);
    run_map(Fusion(sequence), sequence.shape(), buffer, 0, {1});
  }
  buffer_ = std::move(buffer);
  pending_.reset();
  return buffer_;
}

std::shared_ptr<Buffer> Storage::ready_for_writing() {
  refuse_forked_child();
  const std::lock_guard lock(graph_.mutex);
  computed();
  // A reader leaves the list only once computed, in case that fails.
  while (!readers_.empty()) {
    if (const std::shared_ptr<Storage> reader = readers_.back().lock()) reader->computed();
    readers_.pop_back();
  }
  return buffer_;
}

std::shared_ptr<Buffer> Storage::exposed() {
  const std::lock_guard lock(graph_.mutex);
  exposed_ = true;
  return ready_for_writing();
}

std::shared_ptr<Buffer> readable(const Array& array) { return array.storage()->computed(); }

std::shared_ptr<Buffer> writable(const Array& array) {
  return array.storage()->ready_for_writing();
}

void* native_buffer(const Array& array) { return array.storage()->exposed()->handle(); }

void synchronize(const std::vector<Array>& arrays) {
  for (const Array& array : arrays) readable(array);
  for (const Array& array : arrays) context_of(array).wait();
}

void synchronize() {
  for (Context* context : open_contexts()) {
    Graph& graph = graph_of(context->device());
    {
      const std::lock_guard lock(graph.mutex);
      std::vector<std::shared_ptr<Storage>> ends;
      for (const std::weak_ptr<Storage>& entry : graph.pending) {
        const std::shared_ptr<Storage> storage = entry.lock();
        if (storage && storage->is_unconsumed()) ends.push_back(storage);
      }
      for (const std::shared_ptr<Storage>& storage : ends) storage->computed();
    }
    context->wait();
  }
}

}  // namespace gpula
