#include "os/windows.hpp"
// This needs the types above.
#include <psapi.h>

#include <array>
#include <csignal>
#include <mutex>
#include <set>

#include "os/os.hpp"

namespace gpula::os {
namespace {

using Handler = void (*)(int);

// Those that the C runtime keeps for the whole process. R and Python hear of Ctrl-C by the first
// two.
constexpr std::array kSignals{SIGINT, SIGBREAK, SIGTERM, SIGABRT};

struct SignalState {
  std::mutex mutex;
  int guards = 0;
  std::array<Handler, kSignals.size()> host_handlers{};
  /// What was loaded when the oldest living guard was made.
  std::set<HMODULE> earlier_libraries;
  /// What has been loaded under a guard: drivers, and the compilers that they bring.
  std::set<HMODULE> driver_libraries;
};

SignalState& signal_state() {
  static auto& state = *new SignalState;
  return state;
}

std::set<HMODULE> loaded_libraries() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), modules.size() * sizeof(HMODULE),
                        &bytes);
  modules.resize(bytes / sizeof(HMODULE));
  return {modules.begin(), modules.end()};
}

// A handler can be read only by replacing it.
Handler handler_of(int number) {
  const Handler current = std::signal(number, SIG_IGN);
  std::signal(number, current);
  return current;
}

// Takes note of what the host has installed since the last look, and undoes what drivers have.
void reconcile_handlers(SignalState& state) {
  for (HMODULE library : loaded_libraries()) {
    if (state.earlier_libraries.count(library) == 0) state.driver_libraries.insert(library);
  }
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    const Handler current = handler_of(kSignals[i]);
    if (state.driver_libraries.count(module_of(reinterpret_cast<const void*>(current))) > 0) {
      std::signal(kSignals[i], state.host_handlers[i]);
    } else {
      state.host_handlers[i] = current;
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
  for (std::size_t i = 0; i < kSignals.size(); ++i)
    state.host_handlers[i] = handler_of(kSignals[i]);
}

SignalGuard::~SignalGuard() {
  SignalState& state = signal_state();
  const std::lock_guard lock(state.mutex);
  reconcile_handlers(state);
  --state.guards;
}

}  // namespace gpula::os
