#include "device/context.hpp"

#include <cstdlib>
#include <map>
#include <mutex>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/group_check.hpp"
#include "device/pool.hpp"
#include "device/program_cache.hpp"
#include "device/rehearsal.hpp"
#include "device/transfers.hpp"
#include "device/warning_flags.hpp"
#include "discovery/stand_in.hpp"
#include "gpula/error.hpp"
#include "os/installation.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

thread_local int uncounted_scopes = 0;
void (*opening_hook)(const Device&) = nullptr;

struct ContextRegistry {
  std::mutex mutex;
  std::map<const Device*, Context*> contexts;
};

ContextRegistry& context_registry() {
  static auto& registry = *new ContextRegistry;
  return registry;
}

void drain_all_queues() {
  if (os::other_threads_are_gone()) return;
  for (Context* context : open_contexts()) context->drain();
}

// PoCL compiles on its worker threads, which crash if exit() destroys LLVM's statics under them.
// The main thread's own objects are destroyed before any static, so this drains the queues in time.
// They go in reverse order, and Oclgrind has such objects too, so each `Occasion` makes a new one.
enum class Occasion : std::uint8_t { load, first_launch };
template <Occasion>
bool drain_when_main_thread_ends() {
  struct Drain {
    ~Drain() {
      if (os::is_main_thread()) drain_all_queues();
    }
  };
  thread_local const Drain drain;
  return true;
}

// The main thread may load the library, and leave all launches to others.
[[maybe_unused]] const bool drains_at_exit = drain_when_main_thread_ends<Occasion::load>();

}  // namespace

Context::Context(const Device& device) : device_(device) {
  const os::SignalGuard signals;
  cl_device_id id = device_handle();
  cl_int status = CL_SUCCESS;
  // No CL_CONTEXT_PLATFORM: ocl-icd refuses a platform that gpula adopted.
  handle_ = cl().clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
  if (status == CL_INVALID_DEVICE || status == CL_DEVICE_NOT_AVAILABLE) {
    throw DeviceError(text(device.id, " (", device.name, ") refused a context with ",
                           describe_status(status),
                           ". A card in exclusive mode does that while another program holds it: "
                           "end that program, or allow sharing with `",
                           os::kAsAdministrator, "nvidia-smi -c DEFAULT`."));
  }
  check_status(status, "opening " + device.id);
  main_queue_ = new Queue(device, handle_);
  pool_ = new Pool(*this);
  programs_ = new ProgramCache(*this);
  transfers_ = new Transfers(*this);
  warnings_ = new WarningFlags(*this);
  verdicts_ = new GroupVerdicts;
  // For a process whose main thread never meets gpula.
  std::atexit(drain_all_queues);
}

void Context::drain() {
  const QueuePosition position = main_queue_->position();
  if (drained_.exchange(position) == position) return;
  if (const Queue* second = second_queue_) cl().clFinish(second->handle());
  cl().clFinish(main_queue_->handle());
}

void Context::count_launch() {
  drain_when_main_thread_ends<Occasion::first_launch>();
  if (!Uncounted::is_on()) ++kernels_launched_;
}

Queue& Context::spare_queue(std::atomic<Queue*>& queue) {
  const std::lock_guard lock(queues_mutex_);
  if (!queue) queue = new Queue(device_, handle_);
  return *queue;
}

Uncounted::Uncounted() { ++uncounted_scopes; }

Uncounted::~Uncounted() { --uncounted_scopes; }

bool Uncounted::is_on() { return uncounted_scopes > 0; }

Context& context_of(const Device& device) {
  refuse_forked_child();
  // Each operation asks several times, and contexts are never destroyed.
  static std::atomic<Context*> latest{nullptr};
  if (Context* known = latest; known && &known->device() == &device) return *known;
  ContextRegistry& registry = context_registry();
  std::unique_lock lock(registry.mutex);
  const auto found = registry.contexts.find(&device);
  if (found != registry.contexts.end()) return *(latest = found->second);
  Context& context = *registry.contexts.emplace(&device, new Context(device)).first->second;
  lock.unlock();
  if (opening_hook && !is_stand_in(device)) opening_hook(device);
  return context;
}

void call_when_opened(void (*hook)(const Device&)) { opening_hook = hook; }

std::vector<Context*> open_contexts() {
  ContextRegistry& registry = context_registry();
  const std::lock_guard lock(registry.mutex);
  std::vector<Context*> contexts;
  contexts.reserve(registry.contexts.size());
  for (const auto& [device, context] : registry.contexts) {
    if (!is_stand_in(*device)) contexts.push_back(context);
  }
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
