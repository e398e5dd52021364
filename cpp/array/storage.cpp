#include "array/storage.hpp"

#include <algorithm>
#include <map>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "device/warning_flags.hpp"

namespace gpula {
namespace {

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

std::shared_ptr<Storage> Storage::allocate(const Device& device, std::int64_t bytes) {
  auto storage = std::make_shared<Storage>(device, bytes);
  storage->buffer_ = storage->new_buffer();
  return storage;
}

std::shared_ptr<Storage> Storage::defer(const Device& device, std::int64_t bytes,
                                        std::unique_ptr<Deferred> work) {
  auto storage = std::make_shared<Storage>(device, bytes, std::move(work));
  bool reads_exposed = false;
  for (const Array* input : storage->pending_->inputs()) {
    reads_exposed |= input->storage()->exposed_;
    append_pending(input->storage()->readers_, storage);
  }
  if (reads_exposed) {
    storage->computed();
  } else {
    append_pending(storage->graph_.pending, storage);
  }
  return storage;
}

std::shared_ptr<Buffer> Storage::new_buffer() {
  settle_before_allocating();
  return context_of(device_).pool().allocate(bytes_);
}

// A pending result keeps alive inputs that eager work would have freed, and needs room beside them.
// So it is computed just before an allocation would take that room away.
void Storage::settle_before_allocating() {
  const Pool& pool = context_of(device_).pool();
  const std::int64_t limit = pool.usage().limit;
  if (bytes_ < limit / 1024) return;
  const std::lock_guard lock(graph_.mutex);
  if (graph_.walkers > 0) return;
  const Graph::Walk walk(graph_);
  // The driver and other programs hold some of a device's memory.
  const auto room = [&] { return limit - limit / 10 - pool.usage().in_use - bytes_; };
  const auto is_at_risk = [&](const std::weak_ptr<Storage>& entry) {
    const std::shared_ptr<Storage> result = entry.lock();
    return result && result.get() != this && result->pending_ && result->bytes_ > room();
  };
  if (std::none_of(graph_.pending.begin(), graph_.pending.end(), is_at_risk)) return;
  // R learns that an array is unreachable only when it collects.
  if (host().language == Dialect::r && host().collect_garbage) host().collect_garbage(true);
  for (const std::weak_ptr<Storage>& entry : std::vector(graph_.pending)) {
    const std::shared_ptr<Storage> result = entry.lock();
    if (!is_at_risk(entry)) continue;
    const std::int64_t freed = result->bytes_held_alone();
    const std::int64_t free_beside_it = limit - pool.usage().in_use - result->bytes_;
    if (freed > 0 && free_beside_it >= 0 && free_beside_it + freed >= bytes_) {
      result->computed();
    }
  }
}

std::int64_t Storage::bytes_held_alone() const {
  std::map<const Storage*, long> references;
  std::int64_t bytes = 0;
  for (const Array* input : pending_->inputs()) {
    const Storage& storage = *input->storage();
    if (++references[&storage] < input->storage().use_count()) continue;
    bytes += storage.pending_ ? storage.bytes_held_alone() : storage.bytes_;
  }
  return bytes;
}

std::shared_ptr<Buffer> Storage::computed() {
  refuse_forked_child();
  const std::lock_guard lock(graph_.mutex);
  if (buffer_) return buffer_;
  std::shared_ptr<Buffer> buffer = new_buffer();
  if (buffer_) return buffer_;  // The host's collector ran code that needed this value.
  const Graph::Walk walk(graph_);
  pending_->compute(buffer, *this);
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

std::shared_ptr<const Buffer> readable(const Array& array) { return array.storage()->computed(); }

std::shared_ptr<Buffer> writable(const Array& array) {
  return array.storage()->ready_for_writing();
}

void* native_buffer(const Array& array) {
  context_of(array).share_queue();
  return array.storage()->exposed()->handle();
}

void synchronize(const std::vector<Array>& arrays) {
  for (const Array& array : arrays) readable(array);
  for (const Array& array : arrays) {
    context_of(array).wait();
    context_of(array).warnings().deliver();
  }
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
    context->warnings().deliver();
  }
}

}  // namespace gpula
