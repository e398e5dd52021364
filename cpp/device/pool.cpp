#include "device/pool.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/context.hpp"
#include "device/side_queue.hpp"
#include "gpula/error.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kSmallestBuffer = 512;

// Rough times, in units of the creation of a tiny buffer. Drivers cut small buffers from large
// blocks, and it is the blocks that are slow.
constexpr std::int64_t kCostOfCollection = 512;
std::int64_t cost_of_creating(std::int64_t bytes) {
  return std::min<std::int64_t>(1 + bytes / (16 << 10), kCostOfCollection / 4);
}

// Eight sizes to each doubling: near sizes share buffers, and at most an eighth is wasted.
std::int64_t size_class(std::int64_t bytes) {
  std::int64_t step = kSmallestBuffer;
  while (step * 16 < bytes) step *= 2;
  return std::max(step, (bytes + step - 1) / step * step);
}

std::int64_t initial_limit(const Device& device) {
  const auto setting = os::environment("GPULA_MEMORY_LIMIT");
  if (!setting) return device.memory_bytes;
  char* end = nullptr;
  const double bytes = std::strtod(setting->c_str(), &end);
  if (*end != '\0' || !(bytes >= 1)) {
    throw ValueError(text("GPULA_MEMORY_LIMIT is \"", *setting,
                          "\"; set it to a number of bytes, such as 2e9, or unset it"));
  }
  return static_cast<std::int64_t>(std::min(bytes, static_cast<double>(device.memory_bytes)));
}

bool means_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
}

const char* limit_setter() { return in_host_language("setMemoryLimit()", "set_memory_limit()"); }

}  // namespace

Buffer::~Buffer() {
  if (!os::other_threads_are_gone()) pool_.give_back({handle_, last_use_}, capacity_);
}

void Buffer::note_use(QueuePosition position, bool writes) const {
  // Several threads may read one buffer.
  for (QueuePosition seen = last_use_; seen < position;) {
    if (last_use_.compare_exchange_weak(seen, position)) break;
  }
  if (writes) last_write_ = position;
}

Pool::Pool(Context& context) : context_(context), limit_(initial_limit(context.device())) {
  usage_.limit = limit_;
}

std::shared_ptr<Buffer> Pool::allocate(std::int64_t bytes) {
  require_possible(static_cast<double>(bytes));
  const std::int64_t capacity = std::min(size_class(bytes), largest_buffer());
  const auto reuse_or_create = [&] {
    const std::optional<Block> cached = take_cached(capacity);
    return cached ? cached : create(capacity);
  };

  std::optional<Block> block = take_cached(capacity);
  if (!block) {
    collect_if_pressed(capacity);
    block = reuse_or_create();
  }
  for (const bool full : {false, true}) {
    if (block) break;
    if (host().collect_garbage) host().collect_garbage(full);
    block = reuse_or_create();
  }
  if (!block) {
    // The driver frees a released buffer only when the work that uses it has ended.
    release_cache();
    context_.wait();
    block = create(capacity);
  }
  if (!block) {
    const Usage now = usage();
    throw MemoryError(text("cannot allocate ", describe_bytes(static_cast<double>(bytes)), " on ",
                           context_.device().id, ": arrays hold ",
                           describe_bytes(static_cast<double>(now.in_use)), " of the ",
                           describe_bytes(static_cast<double>(now.limit)),
                           " allowed, and other programs may hold more. Remove arrays, use a "
                           "smaller type, or raise the limit with ",
                           limit_setter(), "."));
  }
  auto buffer = std::make_shared<Buffer>(*this, block->handle, capacity, block->last_use);
  if (SideQueue* side = SideQueue::running(context_)) side->follow_main(block->last_use);
  return buffer;
}

void Pool::require_possible(double bytes) const {
  const auto largest = static_cast<double>(largest_buffer());
  if (bytes <= largest) return;
  const Device& device = context_.device();
  const bool limited = largest_buffer() == limit() && limit() < device.memory_bytes;
  throw MemoryError(text("an array of ", describe_bytes(bytes), " does not fit on ", device.id,
                         ", where the largest is ", describe_bytes(largest),
                         ". Work in blocks, use a smaller type, or ",
                         limited ? text("raise the limit with ", limit_setter(), ".")
                                 : "choose a device with more memory."));
}

Pool::Usage Pool::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Pool::set_limit(std::int64_t bytes) {
  const std::lock_guard lock(mutex_);
  limit_ = usage_.limit = std::min(bytes, context_.device().memory_bytes);
  shrink_cache_to(usage_.limit - usage_.in_use);
}

void Pool::release_cache() {
  const std::lock_guard lock(mutex_);
  shrink_cache_to(0);
}

void Pool::restart_peak() {
  const std::lock_guard lock(mutex_);
  usage_.peak = usage_.in_use;
}

std::int64_t Pool::largest_buffer() const {
  const Device& device = context_.device();
  // NVIDIA reports a quarter of its memory as the largest buffer, yet serves larger ones.
  if (device.compute_capability > 0 && device.profile.empty()) return limit();
  return std::min(limit(), device.max_buffer_bytes);
}

// Below this, neither garbage nor cached buffers are worth the time that it takes to drop them.
std::int64_t Pool::comfortable_bytes() const {
  constexpr std::int64_t kShareOfHostMemory = std::int64_t{512} << 20;
  const std::int64_t fifth = usage_.limit / 5;
  return context_.device().shares_host_memory ? std::min(fifth, kShareOfHostMemory) : fifth;
}

// The host's collector cannot see device memory, so it is run each time that use has doubled.
void Pool::collect_if_pressed(std::int64_t capacity) {
  if (!host().collect_garbage) return;
  std::unique_lock lock(mutex_);
  const std::int64_t before = usage_.in_use;
  in_use_after_collection_ = std::min(in_use_after_collection_, before);
  const bool is_pressed =
      before > std::max(comfortable_bytes(), 2 * in_use_after_collection_ + capacity);
  // R frees even temporaries only by collecting, so a loop would otherwise pay the driver for each.
  creation_cost_ += cost_of_creating(capacity);
  const bool pays = host().language == Dialect::r && creation_cost_ > kCostOfCollection;
  if (!is_pressed && !pays) return;
  creation_cost_ = 0;
  lock.unlock();  // Finalizers give buffers back.
  host().collect_garbage(false);
  if (!is_pressed) return;
  if (usage().in_use > before - before / 4) host().collect_garbage(true);
  lock.lock();
  in_use_after_collection_ = usage_.in_use;
}

std::optional<Pool::Block> Pool::take_cached(std::int64_t capacity) {
  const std::lock_guard lock(mutex_);
  // The one that came back first is the least likely to be in use still.
  const auto found = cache_.lower_bound(capacity);
  if (found == cache_.end() || found->first != capacity) return std::nullopt;
  const Block block = found->second;
  cache_.erase(found);
  usage_.cached -= capacity;
  usage_.in_use += capacity;
  usage_.peak = std::max(usage_.peak, usage_.in_use);
  return block;
}

std::optional<Pool::Block> Pool::create(std::int64_t capacity) {
  const std::lock_guard lock(mutex_);
  const std::int64_t needed = usage_.in_use + capacity;
  if (needed > usage_.limit) return std::nullopt;
  const std::int64_t worth_holding = 2 * std::max({needed, usage_.peak, comfortable_bytes()});
  shrink_cache_to(std::min(usage_.limit, worth_holding) - needed);

  cl_int status = CL_SUCCESS;
  cl_mem handle =
      cl().clCreateBuffer(context_.handle(), CL_MEM_READ_WRITE, capacity, nullptr, &status);
  QueuePosition last_use = 0;
  if (status == CL_SUCCESS && !context_.device().shares_host_memory) {
    // Drivers allocate at first use. Using the buffer now makes a shortage show here, where the
    // pool can recover, and not in some later kernel.
    static const cl_int zero = 0;
    status = cl().clEnqueueWriteBuffer(context_.main_queue().handle(), handle, CL_FALSE, 0, 1,
                                       &zero, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) cl().clReleaseMemObject(handle);
    last_use = context_.main_queue().record(0);
  }
  if (means_out_of_memory(status)) return std::nullopt;
  check_status(status, "allocating memory on " + context_.device().id);
  usage_.in_use = needed;
  usage_.peak = std::max(usage_.peak, needed);
  return Block{handle, last_use};
}

void Pool::give_back(Block block, std::int64_t capacity) {
  const std::lock_guard lock(mutex_);
  cache_.emplace(capacity, block);
  usage_.in_use -= capacity;
  usage_.cached += capacity;
  // The desktop and other libraries need the card's memory too, and cannot ask for it back.
  shrink_cache_to(std::min(usage_.limit - usage_.in_use, context_.device().memory_bytes / 4));
}

void Pool::shrink_cache_to(std::int64_t bytes) {
  while (usage_.cached > bytes && !cache_.empty()) {
    const auto largest = std::prev(cache_.end());
    cl().clReleaseMemObject(largest->second.handle);
    usage_.cached -= largest->first;
    cache_.erase(largest);
  }
}

}  // namespace gpula
