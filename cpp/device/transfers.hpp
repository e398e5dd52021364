#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "device/context.hpp"
#include "device/pool.hpp"

namespace gpula {

/// Copies between host memory and a device. Each call returns when the host's side is complete,
/// and waits only for the work that concerns its buffer.
///
/// A GPU reaches only pinned memory at full speed, and one thread cannot fill that fast enough.
/// So a large copy is cut into chunks, which several threads pass through pinned buffers.
class Transfers {
 public:
  explicit Transfers(Context& context) : context_(context) {}

  void upload(Buffer& buffer, std::int64_t offset, const void* data, std::int64_t bytes);
  /// Writes `bytes` of what is uploaded, from the position `from`. Several threads call it at once.
  using Source = std::function<void(char* to, std::int64_t from, std::int64_t bytes)>;
  /// For a thread of gpula's own: it calls no hook of the host.
  void upload_beside_work(Buffer& buffer, std::int64_t bytes, const Source& source);
  void download(const Buffer& buffer, std::int64_t offset, void* data, std::int64_t bytes);

  std::int64_t bytes_uploaded() const { return bytes_uploaded_; }
  std::int64_t bytes_downloaded() const { return bytes_downloaded_; }

 private:
  struct Slot;
  /// One thread's two slots: it works on one while the device works on the other.
  using Lane = std::array<Slot, 2>;
  /// Moves the bytes from `begin` to `end` of a transfer.
  using LaneWork = std::function<void(Lane& lane, std::int64_t begin, std::int64_t end)>;

  /// Returns false, having done nothing, if a plain copy is the better or the only way.
  bool staged(std::int64_t bytes, const LaneWork& work);
  bool upload_staged(cl_command_queue queue, const Buffer& buffer, std::int64_t offset,
                     std::int64_t bytes, const Source& source);
  void upload_in_order(Buffer& buffer, std::int64_t offset, const void* data, std::int64_t bytes);
  /// Waits until the main queue has passed `position`, and returns an idle or nearly idle queue.
  Queue& queue_after(QueuePosition position);
  void pin_lanes(std::size_t count);

  Context& context_;
  std::mutex staging_mutex_;
  std::vector<char*> lane_memory_;
  std::atomic<std::int64_t> bytes_uploaded_{0};
  std::atomic<std::int64_t> bytes_downloaded_{0};
};

}  // namespace gpula
