#include "array/storage.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "array/access.hpp"
#include "base/hooks.hpp"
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

void Graph::settle_brief() {
  const std::lock_guard lock(mutex);
  while (!brief.empty()) {
    const std::shared_ptr<Storage> result = brief.back().lock();
    brief.pop_back();
    if (result) result->computed();
  }
}

void Deferred::fill(Storage& storage) const {
  std::shared_ptr<Buffer> buffer = storage.new_buffer();
  if (!storage.pending()) return;  // The host's collector ran code that needed this value.
  const Graph::Walk walk(storage.graph());
  compute(buffer, storage);
  storage.fulfil(std::move(buffer));
}

std::shared_ptr<Storage> Storage::allocate(const Device& device, std::int64_t bytes) {
  auto storage = std::make_shared<Storage>(device, bytes);
  if (bytes >= kLargeBytes) {
    const std::lock_guard lock(storage->graph_.mutex);
    if (storage->graph_.walkers == 0) storage->graph_.settle_brief();
  }
  storage->buffer_ = storage->new_buffer();
  return storage;
}

std::shared_ptr<Storage> Storage::defer(const Device& device, std::int64_t bytes,
                                        std::unique_ptr<Deferred> work) {
  auto storage = std::make_shared<Storage>(device, bytes, std::move(work));
  bool reads_exposed = false;
  for (const Array* input : storage->pending_->inputs()) {
    reads_exposed |= input->storage()->exposures_ > 0;
    append_pending(input->storage()->readers_, storage);
    ++input->storage()->consumers_;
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
  const std::int64_t limit = pool.limit();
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
  if (!buffer_) pending_->fill(*this);
  return buffer_;
}

void Storage::fulfil(std::shared_ptr<Buffer> buffer) {
  if (buffer_) return;
  buffer_ = std::move(buffer);
  drop_work();
}

void Storage::drop_work() {
  if (!pending_) return;
  for (const Array* input : pending_->inputs()) --input->storage()->consumers_;
  pending_.reset();
}

long Storage::holders() const {
  // In this order, a consumer that is being destroyed can only make the answer too large.
  const long references = weak_from_this().use_count();
  return references - consumers_;
}

std::shared_ptr<Buffer> Storage::ready_for_writing() {
  refuse_forked_child();
  const std::lock_guard lock(graph_.mutex);
  computed();
  if (consumers_ > 0) release_readers();
  readers_.clear();
  bounds_.reset();
  return buffer_;
}

std::shared_ptr<Buffer> Storage::overwritten() {
  bounds_.reset();
  return buffer_;
}

void Storage::release_readers() {
  // A reduction that came later would have its operand stored, however large that is.
  graph_.settle_brief();
  std::int64_t pending_bytes = 0;
  for (const std::weak_ptr<Storage>& entry : readers_) {
    const std::shared_ptr<Storage> reader = entry.lock();
    if (reader && reader->pending_) pending_bytes += std::min(reader->bytes_, 2 * bytes_);
  }
  // Readers may never be needed, so they get a copy of the old values where that is less work.
  if (pending_bytes > bytes_ && graph_.walkers == 0 && has_room_for_copy() && can_move_readers()) {
    Context& context = context_of(device_);
    const std::shared_ptr<const Buffer> values = buffer_;
    const std::shared_ptr<Buffer> copy = context.pool().allocate(bytes_);
    run_library_work(context, Arguments::of(values, copy), [&] {
      check_status(cl().clEnqueueCopyBuffer(context.main_queue().handle(), values->handle(),
                                            copy->handle(), 0, 0, bytes_, 0, nullptr, nullptr),
                   "copying an array");
    });
    if (can_move_readers()) move_readers_to(copy);
  }
  // A reader leaves the list only once computed, in case that fails.
  while (!readers_.empty()) {
    if (const std::shared_ptr<Storage> reader = readers_.back().lock()) reader->computed();
    if (!readers_.empty()) readers_.pop_back();
  }
}

bool Storage::has_room_for_copy() const {
  const Pool::Usage usage = context_of(device_).pool().usage();
  return bytes_ <= (usage.limit - usage.in_use) / 8;
}

bool Storage::can_move_readers() const {
  return std::all_of(readers_.begin(), readers_.end(), [](const std::weak_ptr<Storage>& entry) {
    const std::shared_ptr<Storage> reader = entry.lock();
    return !reader || !reader->pending_ || reader->pending_->has_replaceable_inputs();
  });
}

void Storage::move_readers_to(std::shared_ptr<Buffer> values) {
  const auto past = std::make_shared<Storage>(device_, bytes_);
  past->buffer_ = std::move(values);
  past->bounds_ = bounds_;
  past->readers_ = std::exchange(readers_, {});
  for (const std::weak_ptr<Storage>& entry : past->readers_) {
    const std::shared_ptr<Storage> reader = entry.lock();
    if (!reader || !reader->pending_) continue;
    for (const Array* input : reader->pending_->inputs()) {
      if (input->storage().get() != this) continue;
      --consumers_;
      *const_cast<Array*>(input) = {past, input->dtype(), input->layout(), input->offset()};
      ++past->consumers_;
    }
  }
}

void Storage::replace_values(std::shared_ptr<Buffer> buffer) {
  move_readers_to(std::exchange(buffer_, std::move(buffer)));
  bounds_.reset();
}

std::optional<Bounds> Storage::bounds() const {
  const std::lock_guard lock(graph_.mutex);
  return bounds_;
}

void Storage::set_bounds(const Bounds& bounds) {
  const std::lock_guard lock(graph_.mutex);
  if (borrowers() == 0) bounds_ = bounds;
}

std::shared_ptr<Buffer> Storage::exposed() {
  const std::lock_guard lock(graph_.mutex);
  ++exposures_;
  return ready_for_writing();
}

std::shared_ptr<const Buffer> readable(const Array& array) { return array.storage()->computed(); }

std::shared_ptr<Buffer> writable(const Array& array) {
  return array.storage()->ready_for_writing();
}

void promise_bounds(const Array& integers, std::int64_t least, std::int64_t most) {
  integers.storage()->set_bounds({integers.dtype(), least, most});
}

void* native_buffer(const Array& array) {
  context_of(array).share_queue();
  return array.storage()->exposed()->handle();
}

}  // namespace gpula
