#include "gpula/resources.hpp"

#include "array/storage.hpp"
#include "base/text.hpp"
#include "device/program_cache.hpp"
#include "device/transfers.hpp"
#include "device/warning_flags.hpp"
#include "gpula/error.hpp"

namespace gpula {

Counters counters(const Device& device) {
  graph_of(device).settle_brief();
  Context& context = context_of(device);
  const Pool::Usage usage = context.pool().usage();
  Counters counted;
  counted.bytes_in_use = usage.in_use;
  counted.bytes_cached = usage.cached;
  counted.bytes_peak = usage.peak;
  counted.bytes_uploaded = context.transfers().bytes_uploaded();
  counted.bytes_downloaded = context.transfers().bytes_downloaded();
  counted.kernels_launched = context.kernels_launched();
  counted.kernels_compiled = context.programs().programs_built();
  return counted;
}

std::int64_t memory_limit(const Device& device) { return context_of(device).pool().limit(); }

void set_memory_limit(const Device& device, std::int64_t bytes) {
  if (bytes < 1) {
    throw ValueError(text("the memory limit must be a positive number of bytes, not ", bytes));
  }
  graph_of(device).settle_brief();
  context_of(device).pool().set_limit(bytes);
}

void release_cached_memory(const Device& device) {
  graph_of(device).settle_brief();
  Pool& pool = context_of(device).pool();
  pool.release_cache();
  pool.restart_peak();
}

void discard_late_warnings() {
  for (Context* context : open_contexts()) context->warnings().discard();
}

void* native_context(const Device& device) { return context_of(device).handle(); }

void* native_queue(const Device& device) {
  Context& context = context_of(device);
  context.share_queue();
  return context.main_queue().handle();
}

}  // namespace gpula
