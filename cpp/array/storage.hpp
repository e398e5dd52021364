#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "device/pool.hpp"
#include "gpula/array.hpp"

namespace gpula {

/// Work that fills a storage when its value is needed: see cpp/lazy/.
class Deferred {
 public:
  virtual ~Deferred() = default;
  virtual void compute(const std::shared_ptr<Buffer>& out, const Storage& storage) const = 0;
  /// The arrays that it reads, and so keeps alive.
  virtual std::vector<const Array*> inputs() const = 0;
};

/// The pending work of one device.
struct Graph {
  /// Guards every Storage of the device. It is held while a result is computed, so that no other
  /// thread's write can come between reading the graph and the launch.
  std::recursive_mutex mutex;
  std::vector<std::weak_ptr<Storage>> pending;
  /// While this is positive, code is walking the graph, so nothing is computed to save memory.
  int walkers = 0;

  /// Holds the lock, as a walker.
  class Walk {
   public:
    explicit Walk(Graph& graph) : graph_(graph), lock_(graph.mutex) { ++graph_.walkers; }
    Walk(const Walk&) = delete;
    Walk& operator=(const Walk&) = delete;
    ~Walk() { --graph_.walkers; }

   private:
    Graph& graph_;
    std::lock_guard<std::recursive_mutex> lock_;
  };
};

Graph& graph_of(const Device& device);

/// The memory behind arrays, or the work that will fill it.
class Storage {
 public:
  Storage(const Device& device, std::int64_t bytes, std::unique_ptr<Deferred> work = nullptr)
      : device_(device), graph_(graph_of(device)), bytes_(bytes), pending_(std::move(work)) {}

  static std::shared_ptr<Storage> allocate(const Device& device, std::int64_t bytes);
  /// A result that is computed before any of its inputs is written, if not sooner. Hold the lock.
  static std::shared_ptr<Storage> defer(const Device& device, std::int64_t bytes,
                                        std::unique_ptr<Deferred> work);

  const Device& device() const { return device_; }
  Graph& graph() const { return graph_; }
  std::int64_t bytes() const { return bytes_; }

  // These four need the graph's lock.
  const Deferred* pending() const { return pending_.get(); }
  /// Whether it is pending and no other result has taken it as an operand.
  bool is_unconsumed() const { return pending_ && !fused_ && readers_.empty(); }
  /// Whether a kernel computed this value without keeping it. Its next use should keep it.
  bool was_fused() const { return fused_; }
  void mark_fused() { fused_ = true; }

  std::shared_ptr<Buffer> computed();
  std::shared_ptr<Buffer> ready_for_writing();
  /// From now on, outside code may write at any time.
  std::shared_ptr<Buffer> exposed();

 private:
  std::shared_ptr<Buffer> new_buffer();
  void settle_before_allocating();

  const Device& device_;
  Graph& graph_;
  std::int64_t bytes_;
  std::shared_ptr<Buffer> buffer_;
  std::unique_ptr<Deferred> pending_;
  std::vector<std::weak_ptr<Storage>> readers_;
  bool fused_ = false;
  bool exposed_ = false;
};

}  // namespace gpula
