#include <dlfcn.h>
#include <link.h>

#include <array>
#include <csignal>
#include <mutex>
#include <set>

#include "base/text.hpp"
#include "os/os.hpp"

namespace gpula::os {
namespace {

constexpr int kOrdinarySignals = 32;

struct SignalState {
  std::mutex mutex;
  int guards = 0;
  std::array<struct sigaction, kOrdinarySignals> host_actions{};
  /// What was loaded when the oldest living guard was made.
  std::set<std::string> earlier_libraries;
  /// What has been loaded under a guard: drivers, and the compilers that they bring.
  std::set<std::string> driver_libraries;
};

SignalState& signal_state() {
  static auto& state = *new SignalState;
  return state;
}

std::set<std::string> loaded_libraries() {
  std::set<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        static_cast<std::set<std::string>*>(found)->insert(library->dlpi_name);
        return 0;
      },
      &names);
  return names;
}

// For drivers that another package loaded before gpula could see them arrive.
bool looks_like_driver(const Dl_info& library) {
  if (contains(file_name(library.dli_fname), "LLVM")) return true;
  void* handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return false;
  Dl_info owner{};
  const bool is_driver = dladdr(dlsym(handle, "clGetExtensionFunctionAddress"), &owner) != 0 &&
                         owner.dli_fbase == library.dli_fbase;
  dlclose(handle);
  return is_driver;
}

bool belongs_to_driver(const SignalState& state, const struct sigaction& action) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<const void*>(action.sa_handler), &library) == 0) return false;
  return state.driver_libraries.count(library.dli_fname) > 0 || looks_like_driver(library);
}

// Takes note of what the host has installed since the last look, and undoes what drivers have.
void reconcile_handlers(SignalState& state) {
  for (const std::string& name : loaded_libraries()) {
    if (state.earlier_libraries.count(name) == 0) state.driver_libraries.insert(name);
  }
  for (int number = 1; number < kOrdinarySignals; ++number) {
    struct sigaction& hosts = state.host_actions[number];
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    // PoCL's handler for SIGFPE is what lets a kernel divide an integer by zero.
    const bool unclaimed = number == SIGFPE && hosts.sa_handler == SIG_DFL;
    if (current.sa_handler != hosts.sa_handler && belongs_to_driver(state, current)) {
      if (!unclaimed) sigaction(number, &hosts, nullptr);
    } else {
      hosts = current;
    }
  }
}

}  // namespace

SignalGuard::SignalGuard() {
  SignalState& state = signal_state();
  const std::lock_guard lock(state.mutex);
  if (state.guards++ > 0) {
    reconcile_handlers(state);
    return;
  }
  state.earlier_libraries = loaded_libraries();
  for (int number = 1; number < kOrdinarySignals; ++number) {
    sigaction(number, nullptr, &state.host_actions[number]);
  }
}

SignalGuard::~SignalGuard() {
  SignalState& state = signal_state();
  const std::lock_guard lock(state.mutex);
  reconcile_handlers(state);
  --state.guards;
}

}  // namespace gpula::os
