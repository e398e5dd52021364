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

thread_local int uncounted_scopes = 0;

}  // namespace

Transfers::Uncounted::Uncounted() { ++uncounted_scopes; }

Transfers::Uncounted::~Uncounted() { --uncounted_scopes; }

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
      check_status(slot.finish(), "uploading");
      source(slot.memory, at, size);
      check_status(cl().clEnqueueWriteBuffer(queue, buffer.handle(), CL_FALSE, offset + at, size,
                                             slot.memory, 0, nullptr, &slot.copying),
                   "uploading");
      cl().clFlush(queue);
    }
    for (Slot& slot : lane) check_status(slot.finish(), "uploading");
  });
}

void Transfers::upload(const Buffer& buffer, std::int64_t offset, const void* data,
                       std::int64_t bytes) {
  if (bytes == 0) return;
  const auto source = [data](char* to, std::int64_t from, std::int64_t size) {
    std::memcpy(to, static_cast<const char*>(data) + from, size);
  };
  context_.wait();
  if (!upload_staged(context_.queue(), buffer, offset, bytes, source)) {
    check_status(cl().clEnqueueWriteBuffer(context_.queue(), buffer.handle(), CL_TRUE, offset,
                                           bytes, data, 0, nullptr, nullptr),
                 "uploading");
  }
  if (uncounted_scopes == 0) bytes_uploaded_ += bytes;
}

void Transfers::upload_beside_work(const Buffer& buffer, std::int64_t bytes, const Source& source) {
  cl_command_queue queue = second_queue();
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
  // A blocking write may return before the device has the data, which only its own queue knows.
  check_status(cl().clFinish(queue), "uploading");
  bytes_uploaded_ += bytes;
}

cl_command_queue Transfers::second_queue() {
  const std::lock_guard lock(staging_mutex_);
  cl_int status = CL_SUCCESS;
  if (!second_queue_) {
    second_queue_ =
        cl().clCreateCommandQueue(context_.handle(), context_.device_handle(), 0, &status);
  }
  check_status(status, "creating a queue for copies");
  return second_queue_;
}

void Transfers::download(const Buffer& buffer, std::int64_t offset, void* data,
                         std::int64_t bytes) {
  if (bytes == 0) return;
  const auto receive = [&](Lane& lane, std::int64_t begin, std::int64_t end) {
    const auto request = [&](std::int64_t at) {
      Slot& slot = lane[at / kChunkBytes % 2];
      check_status(cl().clEnqueueReadBuffer(context_.queue(), buffer.handle(), CL_FALSE,
                                            offset + at, std::min(kChunkBytes, end - at),
                                            slot.memory, 0, nullptr, &slot.copying),
                   "downloading");
      cl().clFlush(context_.queue());
    };
    if (begin < end) request(begin);
    for (std::int64_t at = begin; at < end; at += kChunkBytes) {
      if (at + kChunkBytes < end) request(at + kChunkBytes);
      Slot& slot = lane[at / kChunkBytes % 2];
      check_status(slot.finish(), "downloading");
      std::memcpy(static_cast<char*>(data) + at, slot.memory, std::min(kChunkBytes, end - at));
    }
  };
  // The copies themselves cannot be interrupted, so the wait for earlier work comes first.
  context_.wait();
  if (bytes > kChunkBytes) os::prefer_huge_pages(data, bytes);
  if (!staged(bytes, receive)) {
    check_status(cl().clEnqueueReadBuffer(context_.queue(), buffer.handle(), CL_TRUE, offset, bytes,
                                          data, 0, nullptr, nullptr),
                 "downloading");
  }
  if (uncounted_scopes == 0) bytes_downloaded_ += bytes;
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
    void* mapped =
        cl().clEnqueueMapBuffer(context_.queue(), pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                2 * kChunkBytes, 0, nullptr, nullptr, &status);
    if (status != CL_SUCCESS) {
      cl().clReleaseMemObject(pinned);
      return;
    }
    lane_memory_.push_back(static_cast<char*>(mapped));
  }
}

}  // namespace gpula
