#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "device/pool.hpp"
#include "gpula/array.hpp"

namespace gpula {

/// Work that fills a storage when its value is needed: see cpp/lazy/.
class Deferred {
 public:
  /// A list that takes no allocation.
  struct Inputs {
    std::array<const Array*, 7> places{};
    int count = 0;

    auto begin() const { return places.begin(); }
    auto end() const { return places.begin() + count; }
  };

  virtual ~Deferred() = default;
  /// Gives `storage` its value, which destroys this object. By default, `compute` into new memory.
  virtual void fill(Storage& storage) const;
  virtual void compute(const std::shared_ptr<Buffer>& /*out*/, const Storage& /*storage*/) const {}
  /// The arrays that it reads, and so keeps alive.
  virtual Inputs inputs() const = 0;
  /// Whether its inputs may be replaced by arrays with the same values.
  virtual bool has_replaceable_inputs() const { return false; }
};

/// The pending work of one device.
struct Graph {
  /// Guards every Storage of the device. It is held while a result is computed, so that no other
  /// thread's write can come between reading the graph and the launch.
  std::recursive_mutex mutex;
  std::vector<std::weak_ptr<Storage>> pending;
  /// The reductions, and the other results that keep far larger arrays alive. They wait only for
  /// the work that is being written now to join them.
  std::vector<std::weak_ptr<Storage>> brief;
  /// While this is positive, code is walking the graph, so nothing is computed to save memory.
  int walkers = 0;

  /// Computes the brief results, the newest first.
  void settle_brief();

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

/// An allocation of this size first lets go of what the brief results keep alive.
inline constexpr std::int64_t kLargeBytes = std::int64_t{1} << 20;

/// What is known of all the integers in a storage.
struct Bounds {
  DType dtype;
  std::int64_t least;
  std::int64_t most;
};

/// The memory behind arrays, or the work that will fill it.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  Storage(const Device& device, std::int64_t bytes, std::unique_ptr<Deferred> work = nullptr)
      : device_(device), graph_(graph_of(device)), bytes_(bytes), pending_(std::move(work)) {}
  ~Storage() { drop_work(); }

  static std::shared_ptr<Storage> allocate(const Device& device, std::int64_t bytes);
  /// A result that is computed before any of its inputs is written, if not sooner. Hold the lock.
  static std::shared_ptr<Storage> defer(const Device& device, std::int64_t bytes,
                                        std::unique_ptr<Deferred> work);

  const Device& device() const { return device_; }
  Graph& graph() const { return graph_; }
  std::int64_t bytes() const { return bytes_; }

  // These need the graph's lock.
  const Deferred* pending() const { return pending_.get(); }
  /// Whether it is pending and no other result has taken it as an operand.
  bool is_unconsumed() const { return pending_ && !fused_ && readers_.empty(); }
  /// Whether a kernel computed this value without keeping it. Its next use should keep it.
  bool was_fused() const { return fused_; }
  void mark_fused() { fused_ = true; }
  /// The results that took it as an operand. Some may be gone, or computed.
  const std::vector<std::weak_ptr<Storage>>& readers() const { return readers_; }
  /// How many operands of pending results it is, and how many other references it has.
  int consumers() const { return consumers_; }
  long holders() const;
  /// How many references its memory has beside its own. Whoever has one may be about to write.
  long borrowers() const {
    return exposures_ > 0 ? 1 << 20 : buffer_ ? buffer_.use_count() - 1 : 0;
  }
  /// Ends the pending work, unless that has happened already.
  void fulfil(std::shared_ptr<Buffer> buffer);
  /// Makes room for this pending result. That may compute any pending result.
  void settle_before_allocating();
  /// Whether memory is so plentiful that old values may be kept beside new ones.
  bool has_room_for_copy() const;
  bool can_move_readers() const;
  /// Makes the pending readers read `values`, which must hold what this storage holds now.
  void move_readers_to(std::shared_ptr<Buffer> values);
  /// Leaves the old values to the readers, and takes `buffer` as the new ones.
  void replace_values(std::shared_ptr<Buffer> buffer);

  /// Forgotten at the next write.
  std::optional<Bounds> bounds() const;
  void set_bounds(const Bounds& bounds);

  std::shared_ptr<Buffer> computed();
  std::shared_ptr<Buffer> ready_for_writing();
  /// The same for a pass that itself computes all the pending readers that live on. Hold the lock.
  std::shared_ptr<Buffer> overwritten();
  /// Outside code may write at any time, until each call is matched by one of the next.
  std::shared_ptr<Buffer> exposed();
  void end_exposure() { --exposures_; }

 private:
  friend class Deferred;

  std::shared_ptr<Buffer> new_buffer();
  void drop_work();
  void release_readers();

  const Device& device_;
  Graph& graph_;
  std::int64_t bytes_;
  std::shared_ptr<Buffer> buffer_;
  std::unique_ptr<Deferred> pending_;
  std::vector<std::weak_ptr<Storage>> readers_;
  // A consumer may be destroyed on a thread that does not hold the lock.
  std::atomic<int> consumers_{0};
  std::atomic<std::int64_t> exposures_{0};
  std::optional<Bounds> bounds_;
  bool fused_ = false;
};

}  // namespace gpula
