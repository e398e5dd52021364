#include <catch2/catch.hpp>
#include <csignal>
#include <optional>
#include <thread>

#include "os/os.hpp"

namespace gpula::testing {

namespace {

using Handler = void (*)(int);

void first_host_handler(int /*signal*/) {}
void second_host_handler(int /*signal*/) {}

// Code in a library that arrives under a guard, as a driver does. No signal is raised to run it.
Handler load_drivers_handler() {
  return reinterpret_cast<Handler>(
      os::open_library("libBrokenLocale.so.1").symbol("__ctype_get_mb_cur_max"));
}

}  // namespace

TEST_CASE("signal guards that overlap undo a driver's handlers and keep the host's", "[threads]") {
  const Handler original = std::signal(SIGUSR2, first_host_handler);
  std::optional<os::SignalGuard> first(std::in_place);
  const Handler drivers = load_drivers_handler();
  REQUIRE(drivers);

  SECTION("the later guard starts under the driver's handler, and ends last") {
    std::signal(SIGUSR2, drivers);
    std::optional<os::SignalGuard> second;
    std::thread([&] { second.emplace(); }).join();
    first.reset();
    second.reset();
    REQUIRE(std::signal(SIGUSR2, original) == first_host_handler);
  }
  SECTION("the host changes its handler meanwhile") {
    const Handler later = GENERATE(as<Handler>{}, second_host_handler, SIG_IGN);
    std::signal(SIGUSR2, later);
    first.reset();
    REQUIRE(std::signal(SIGUSR2, original) == later);
  }
  SECTION("the host changes it, and then a second build does") {
    std::signal(SIGUSR2, second_host_handler);
    std::thread([&] {
      const os::SignalGuard second;
      std::signal(SIGUSR2, drivers);
    }).join();
    first.reset();
    REQUIRE(std::signal(SIGUSR2, original) == second_host_handler);
  }
}

}  // namespace gpula::testing
