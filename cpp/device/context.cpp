#include "device/context.hpp"

#include <chrono>
#include <map>
#include <mutex>
#include <thread>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/pool.hpp"
#include "device/program_cache.hpp"
#include "device/transfers.hpp"
#include "gpula/error.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kLaunchesBetweenWaits = 1024;

struct ContextRegistry {
  std::mutex mutex;
  std::map<const Device*, Context*> contexts;
};

ContextRegistry& context_registry() {
  static auto& registry = *new ContextRegistry;
  return registry;
}

// PoCL compiles on its worker threads, which crash if exit() destroys LLVM's statics under them.
// A thread's own objects are destroyed before any static, so this drains the queues in time.
struct DrainQueuesAtExit {
  ~DrainQueuesAtExit() {
    if (os::in_forked_child()) return;
    for (const Context* context : open_contexts()) cl().clFinish(context->queue());
  }
};

cl_int poll_until_done(cl_event event, bool device_needs_cores) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kSpinTime = std::chrono::milliseconds(20);
  constexpr auto kInterruptPeriod = std::chrono::milliseconds(50);
  const auto start = Clock::now();
  auto next_check = start + kInterruptPeriod;
  while (true) {
    cl_int state = CL_COMPLETE;
    const cl_int status = cl().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof state, &state, nullptr);
    if (status != CL_SUCCESS) return status;
    if (state <= CL_COMPLETE) return state;
    const auto now = Clock::now();
    if (now >= next_check) {
      check_interrupt();
      next_check = now + kInterruptPeriod;
    }
    if (now - start >= kSpinTime) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    } else if (device_needs_cores) {
      std::this_thread::yield();
    }
  }
}

}  // namespace

Context::Context(const Device& device) : device_(device) {
  const os::SignalGuard signals;
  cl_device_id id = device_handle();
  cl_int status = CL_SUCCESS;
  // No CL_CONTEXT_PLATFORM: ocl-icd refuses a platform that gpula adopted.
  handle_ = cl().clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
  if (status == CL_INVALID_DEVICE || status == CL_DEVICE_NOT_AVAILABLE) {
    throw DeviceError(
        text(device.id, " (", device.name, ") refused a context with ", describe_status(status),
             ". A card in exclusive mode does that while another program holds it: "
             "end that program, or allow sharing with `sudo nvidia-smi -c DEFAULT`."));
  }
  check_status(status, "opening " + device.id);
  queue_ = cl().clCreateCommandQueue(handle_, id, 0, &status);
  if (status != CL_SUCCESS) cl().clReleaseContext(handle_);
  check_status(status, "creating a command queue on " + device.id);
  pool_ = new Pool(*this);
  programs_ = new ProgramCache(*this);
  transfers_ = new Transfers(*this);
}

void Context::wait() {
  // clFinish cannot be interrupted, so poll a marker instead.
  cl_event marker = nullptr;
  check_status(cl().clEnqueueMarker(queue_, &marker), "waiting for the device");
  const std::shared_ptr<_cl_event> release(marker, cl().clReleaseEvent);
  check_status(cl().clFlush(queue_), "submitting work to the device");
  check_status(poll_until_done(marker, device_.shares_host_memory), "the work on " + device_.id);
}

void Context::note_launch() {
  thread_local const DrainQueuesAtExit drain;
  if (++kernels_launched_ % kLaunchesBetweenWaits == 0) wait();
}

Context& context_of(const Device& device) {
  refuse_forked_child();
  ContextRegistry& registry = context_registry();
  const std::lock_guard lock(registry.mutex);
  auto found = registry.contexts.find(&device);
  if (found == registry.contexts.end()) {
    found = registry.contexts.emplace(&device, new Context(device)).first;
  }
  return *found->second;
}

std::vector<Context*> open_contexts() {
  ContextRegistry& registry = context_registry();
  const std::lock_guard lock(registry.mutex);
  std::vector<Context*> contexts;
  contexts.reserve(registry.contexts.size());
  for (const auto& [device, context] : registry.contexts) contexts.push_back(context);
  return contexts;
}

void refuse_forked_child() {
  if (!os::in_forked_child()) return;
  throw DeviceError(text(
      "this process was forked from one that had started OpenCL, and drivers hang after a fork. ",
      in_host_language("Use a PSOCK cluster (parallel::makeCluster) in place of mclapply or "
                       "mcparallel.",
                       "Start workers with spawn: multiprocessing.get_context(\"spawn\").")));
}

}  // namespace gpula
