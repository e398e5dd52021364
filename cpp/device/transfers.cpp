#include "device/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>

#include "os/os.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kChunkBytes = std::int64_t{2} << 20;
constexpr std::int64_t kMostLanes = 12;
// Up to this, a copy on the host costs less than a wait.
constexpr std::int64_t kMostQueuedBytes = std::int64_t{256} << 10;
// Past this many, uploads wait their turn like launches.
constexpr std::size_t kMostQueuedUploads = 64;

}  // namespace

/// A chunk of pinned memory, and the device copy that is using it.
struct Transfers::Slot {
  char* memory = nullptr;
  cl_event copying = nullptr;

  cl_int finish() {
    if (!copying) return CL_SUCCESS;
    const cl_int status = cl().clWaitForEvents(1, &copying);
    cl().clReleaseEvent(copying);
    copying = nullptr;
    return status;
  }
  ~Slot() { finish(); }
};

bool Transfers::upload_staged(cl_command_queue queue, const Buffer& buffer, std::int64_t offset,
                              std::int64_t bytes, const Source& source) {
  return staged(bytes, [&](Lane& lane, std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; at += kChunkBytes) {
      Slot& slot = lane[at / kChunkBytes % 2];
      const std::int64_t size = std::min(kChunkBytes, end - at);
      check_work(slot.finish(), context_.device());
      source(slot.memory, at, size);
      check_status(cl().clEnqueueWriteBuffer(queue, buffer.handle(), CL_FALSE, offset + at, size,
                                             slot.memory, 0, nullptr, &slot.copying),
                   "uploading");
      cl().clFlush(queue);
    }
    for (Slot& slot : lane) check_work(slot.finish(), context_.device());
  });
}

Queue& Transfers::queue_after(QueuePosition position) {
  Queue& main = context_.main_queue();
  if (context_.is_queue_shared()) {
    main.finish();
  } else {
    main.wait_until(position);
  }
  return main.is_nearly_idle() ? main : context_.copy_queue();
}

// The queue keeps a copy of the data, so nothing is waited for.
void Transfers::upload_in_order(Buffer& buffer, std::int64_t offset, const void* data,
                                std::int64_t bytes) {
  // Far below any bus's speed, so that the bound on queued work also bounds these copies.
  constexpr double kBytesPerSecond = 2e8;
  const double seconds = static_cast<double>(bytes) / kBytesPerSecond;
  Queue& queue = context_.main_queue();
  if (queue.held_sources() >= kMostQueuedUploads) queue.admit(seconds, Interruptible::yes);
  const char* first = static_cast<const char*>(data);
  auto copy = std::make_shared<const std::vector<char>>(first, first + bytes);
  check_status(cl().clEnqueueWriteBuffer(queue.handle(), buffer.handle(), CL_FALSE, offset, bytes,
                                         copy->data(), 0, nullptr, nullptr),
               "uploading");
  buffer.note_use(queue.record(seconds, std::move(copy)), true);
}

void Transfers::upload(Buffer& buffer, std::int64_t offset, const void* data, std::int64_t bytes) {
  if (bytes == 0) return;
  if (bytes <= kMostQueuedBytes) {
    upload_in_order(buffer, offset, data, bytes);
  } else {
    const auto source = [data](char* to, std::int64_t from, std::int64_t size) {
      std::memcpy(to, static_cast<const char*>(data) + from, size);
    };
    Queue& queue = queue_after(buffer.last_use());
    if (!upload_staged(queue.handle(), buffer, offset, bytes, source)) {
      check_status(cl().clEnqueueWriteBuffer(queue.handle(), buffer.handle(), CL_TRUE, offset,
                                             bytes, data, 0, nullptr, nullptr),
                   "uploading");
    }
    // A blocking write may return before the device has the data, which only its own queue knows.
    if (&queue == &context_.main_queue()) {
      buffer.note_use(queue.record(0), true);
    } else {
      check_status(cl().clFinish(queue.handle()), "uploading");
    }
  }
  if (!Uncounted::is_on()) bytes_uploaded_ += bytes;
}

void Transfers::upload_beside_work(Buffer& buffer, std::int64_t bytes, const Source& source) {
  context_.main_queue().wait_until(buffer.last_use(), Interruptible::no);
  cl_command_queue queue = context_.copy_queue().handle();
  if (!upload_staged(queue, buffer, 0, bytes, source)) {
    std::vector<char> chunk(std::min(kChunkBytes, bytes));
    for (std::int64_t at = 0; at < bytes; at += kChunkBytes) {
      const std::int64_t size = std::min(kChunkBytes, bytes - at);
      source(chunk.data(), at, size);
      check_status(cl().clEnqueueWriteBuffer(queue, buffer.handle(), CL_TRUE, at, size,
                                             chunk.data(), 0, nullptr, nullptr),
                   "uploading");
    }
  }
  check_status(cl().clFinish(queue), "uploading");
  bytes_uploaded_ += bytes;
}

void Transfers::download(const Buffer& buffer, std::int64_t offset, void* data,
                         std::int64_t bytes) {
  if (bytes == 0) return;
  // The copies themselves cannot be interrupted, so any long wait for earlier work comes first.
  Queue& main = context_.main_queue();
  const bool is_soon = main.is_nearly_idle() && !context_.is_queue_shared();
  Queue& queue = is_soon ? main : queue_after(buffer.last_write());
  const QueuePosition position = queue.position();
  const auto receive = [&](Lane& lane, std::int64_t begin, std::int64_t end) {
    const auto request = [&](std::int64_t at) {
      Slot& slot = lane[at / kChunkBytes % 2];
      check_status(cl().clEnqueueReadBuffer(queue.handle(), buffer.handle(), CL_FALSE, offset + at,
                                            std::min(kChunkBytes, end - at), slot.memory, 0,
                                            nullptr, &slot.copying),
                   "downloading");
      cl().clFlush(queue.handle());
    };
    if (begin < end) request(begin);
    for (std::int64_t at = begin; at < end; at += kChunkBytes) {
      if (at + kChunkBytes < end) request(at + kChunkBytes);
      Slot& slot = lane[at / kChunkBytes % 2];
      check_work(slot.finish(), context_.device());
      std::memcpy(static_cast<char*>(data) + at, slot.memory, std::min(kChunkBytes, end - at));
    }
  };
  if (bytes > kChunkBytes) os::prefer_huge_pages(data, bytes);
  if (!staged(bytes, receive)) {
    check_work(cl().clEnqueueReadBuffer(queue.handle(), buffer.handle(), CL_TRUE, offset, bytes,
                                        data, 0, nullptr, nullptr),
               context_.device());
  }
  queue.retire(position);
  if (!Uncounted::is_on()) bytes_downloaded_ += bytes;
}

bool Transfers::staged(std::int64_t bytes, const LaneWork& work) {
  const std::int64_t chunks = (bytes + kChunkBytes - 1) / kChunkBytes;
  if (context_.device().type != DeviceType::gpu || chunks < 4) return false;
  const std::lock_guard lock(staging_mutex_);
  const std::int64_t cores = std::max(1U, std::thread::hardware_concurrency());
  const auto wanted = static_cast<std::size_t>(std::min({kMostLanes, cores, chunks / 2}));
  pin_lanes(wanted);
  const auto lanes = static_cast<std::int64_t>(std::min(wanted, lane_memory_.size()));

  std::vector<std::future<void>> threads;
  threads.reserve(lanes);
  for (std::int64_t i = 0; i < lanes; ++i) {
    threads.push_back(std::async(std::launch::async, [&, i] {
      Lane lane;
      lane[0].memory = lane_memory_[i];
      lane[1].memory = lane_memory_[i] + kChunkBytes;
      work(lane, chunks * i / lanes * kChunkBytes,
           std::min(bytes, chunks * (i + 1) / lanes * kChunkBytes));
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
  return lanes > 0;
}

// Pinned memory is scarce: if the driver refuses some, the lanes so far do the work.
void Transfers::pin_lanes(std::size_t count) {
  while (lane_memory_.size() < count) {
    cl_int status = CL_SUCCESS;
    cl_mem pinned = cl().clCreateBuffer(context_.handle(), CL_MEM_ALLOC_HOST_PTR, 2 * kChunkBytes,
                                        nullptr, &status);
    if (status != CL_SUCCESS) return;
    void* mapped = cl().clEnqueueMapBuffer(context_.copy_queue().handle(), pinned, CL_TRUE,
                                           CL_MAP_READ | CL_MAP_WRITE, 0, 2 * kChunkBytes, 0,
                                           nullptr, nullptr, &status);
    if (status != CL_SUCCESS) {
      cl().clReleaseMemObject(pinned);
      return;
    }
    lane_memory_.push_back(static_cast<char*>(mapped));
  }
}

}  // namespace gpula
