#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "device/event.hpp"

namespace gpula {

class Context;
class Pool;

/// Device memory on loan from a pool. Its contents start undefined. Kernels take a const one to
/// read, and any other to write.
class Buffer {
 public:
  Buffer(Pool& pool, cl_mem handle, std::int64_t capacity, QueuePosition last_use)
      : pool_(pool), handle_(handle), capacity_(capacity), last_use_(last_use) {}
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  cl_mem handle() const { return handle_; }

  // Positions in the main queue, up to which a transfer has to wait.
  QueuePosition last_use() const { return last_use_; }
  QueuePosition last_write() const { return last_write_; }
  void note_use(QueuePosition position, bool writes) const;

 private:
  Pool& pool_;
  cl_mem handle_;
  std::int64_t capacity_;
  mutable std::atomic<QueuePosition> last_use_;
  mutable std::atomic<QueuePosition> last_write_{0};
};

/// Reuses buffers, because a fresh one costs a GPU driver about a millisecond.
class Pool {
 public:
  struct Usage {
    std::int64_t in_use = 0;
    std::int64_t cached = 0;
    std::int64_t peak = 0;
    std::int64_t limit = 0;
  };

  explicit Pool(Context& context);

  /// Short of memory, it collects the host's garbage and drops its cache before it throws.
  std::shared_ptr<Buffer> allocate(std::int64_t bytes);
  /// Throws if a buffer of this size could not be had even from an empty pool.
  void require_possible(double bytes) const;

  Usage usage() const;
  /// The same as `usage().limit`, with no lock.
  std::int64_t limit() const { return limit_; }
  void set_limit(std::int64_t bytes);
  void release_cache();
  void restart_peak();

 private:
  friend class Buffer;

  struct Block {
    cl_mem handle;
    QueuePosition last_use;
  };

  std::int64_t largest_buffer() const;
  std::int64_t comfortable_bytes() const;
  void collect_if_pressed(std::int64_t capacity);
  std::optional<Block> take_cached(std::int64_t capacity);
  std::optional<Block> create(std::int64_t capacity);
  void give_back(Block block, std::int64_t capacity);
  void shrink_cache_to(std::int64_t bytes);

  Context& context_;
  mutable std::mutex mutex_;
  std::multimap<std::int64_t, Block> cache_;
  Usage usage_;
  std::atomic<std::int64_t> limit_;
  std::int64_t in_use_after_collection_ = 0;
  /// The driver's work on new buffers since then, counted in small ones.
  std::int64_t creation_cost_ = 0;
};

}  // namespace gpula
