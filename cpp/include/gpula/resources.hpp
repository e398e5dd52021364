#pragma once

#include <cstdint>

#include "gpula/devices.hpp"

namespace gpula {

struct Counters {
  std::int64_t bytes_in_use = 0;
  std::int64_t bytes_cached = 0;
  std::int64_t bytes_peak = 0;
  std::int64_t bytes_uploaded = 0;
  std::int64_t bytes_downloaded = 0;
  std::int64_t kernels_launched = 0;
  /// Programs that were built for this process and used, and not those loaded from the disk cache.
  std::int64_t kernels_compiled = 0;
};

Counters counters(const Device& device);

/// The most that the device's pool may hold: `GPULA_MEMORY_LIMIT`, else the device's memory.
std::int64_t memory_limit(const Device& device);
void set_memory_limit(const Device& device, std::int64_t bytes);
/// Returns the pool's unused buffers to the driver, and restarts `bytes_peak`.
void release_cached_memory(const Device& device);

/// Drops the warnings that work so far has left for a later read. For after an interrupt.
void discard_late_warnings();

/// The device's `cl_context` and in-order `cl_command_queue`. gpula keeps ownership.
void* native_context(const Device& device);
void* native_queue(const Device& device);

}  // namespace gpula
