// Preloaded, it moves a process to the host FAULT_HOST, and FAULT_SECONDS_LATER into the future.
#include <cstdio>
#include <cstdlib>
#include <ctime>

extern "C" int gethostname(char* name, size_t room) {
  std::snprintf(name, room, "%s", std::getenv("FAULT_HOST"));
  return 0;
}

extern "C" time_t time(time_t* out) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (const char* later = std::getenv("FAULT_SECONDS_LATER")) now.tv_sec += std::atol(later);
  if (out) *out = now.tv_sec;
  return now.tv_sec;
}
