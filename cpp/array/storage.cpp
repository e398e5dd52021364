#include "array/storage.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "device/warning_flags.hpp"
#include "discovery/stand_in.hpp"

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

// Most results that others have consumed are never stored, so only the largest of them counts.
double bytes_yet_wanted(const Graph& graph, const Storage& except) {
  double unconsumed = 0;
  double consumed = 0;
  for (const std::weak_ptr<Storage>& entry : graph.pending) {
    const std::shared_ptr<Storage> result = entry.lock();
    if (!result || !result->pending() || result.get() == &except) continue;
    const auto bytes = static_cast<double>(result->bytes());
    result->is_unconsumed() ? unconsumed += bytes : consumed = std::max(consumed, bytes);
  }
  return unconsumed + consumed;
}

/// A census of a graph's pending results.
struct PendingWork {
  /// For each storage that they read, the references to it that are not theirs.
  std::map<const Storage*, long> other_references;

  explicit PendingWork(const Graph& graph) {
    for (const std::weak_ptr<Storage>& entry : graph.pending) {
      const std::shared_ptr<Storage> result = entry.lock();
      if (!result || !result->pending()) continue;
      for (const Array* input : result->pending()->inputs()) {
        --other_references.try_emplace(input->storage().get(), input->storage().use_count())
              .first->second;
      }
    }
  }

  /// The memory that a result reads and that only pending results keep alive.
  std::int64_t abandoned_bytes_behind(const Storage& result) const {
    std::set<const Storage*> seen;
    std::int64_t bytes = 0;
    for (const Array* input : result.pending()->inputs()) {
      const Storage& storage = *input->storage();
      if (!seen.insert(&storage).second || other_references.at(&storage) > 0) continue;
      bytes += storage.pending() ? abandoned_bytes_behind(storage) : storage.bytes();
    }
    return bytes;
  }
};

}  // namespace

Graph& graph_of(const Device& device) {
  refuse_forked_child();
  static auto& graphs = *[] {
    auto* all = new std::map<const Device*, Graph>;
    for (const Device* each : devices()) {
      (*all)[each];
      (*all)[&stand_in_for(*each)];
    }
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

// Pending results keep alive inputs that eager work would have freed, and need room beside them.
// So they are computed, in eager work's order, just before an allocation would take that room away.
void Storage::settle_before_allocating() {
  const Pool& pool = context_of(device_).pool();
  const std::int64_t limit = pool.usage().limit;
  if (bytes_ < limit / 1024) return;
  const std::lock_guard lock(graph_.mutex);
  if (graph_.walkers > 0) return;
  const Graph::Walk walk(graph_);
  const auto is_tight = [&] {
    const double wanted = bytes_yet_wanted(graph_, *this);
    // The driver and other programs hold some of a device's memory.
    const std::int64_t room = limit - limit / 10 - pool.usage().in_use - bytes_;
    return wanted > 0 && wanted > static_cast<double>(room);
  };
  if (!is_tight()) return;
  // R learns that an array is unreachable only when it collects.
  if (host().language == Dialect::r && host().collect_garbage) host().collect_garbage(true);
  if (!is_tight()) return;
  PendingWork work(graph_);
  for (const std::weak_ptr<Storage>& entry : std::vector(graph_.pending)) {
    std::shared_ptr<Storage> result = entry.lock();
    if (!result || !result->pending_ || result.get() == this) continue;
    const std::int64_t freed = work.abandoned_bytes_behind(*result);
    const std::int64_t free_beside_it = limit - pool.usage().in_use - result->bytes_;
    if (freed > 0 && free_beside_it >= 0 && free_beside_it + freed >= bytes_) {
      std::exchange(result, nullptr)->computed();
      if (!is_tight()) return;
      work = PendingWork(graph_);
    }
  }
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
