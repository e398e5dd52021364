// A broken OpenCL driver. The macro given to the compiler says how it is broken.
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#if defined(CRASHES)
__attribute__((constructor)) void crash() { std::raise(SIGSEGV); }
#elif defined(HANGS)
__attribute__((constructor)) void hang() { pause(); }
#elif defined(FAILS_ON_REQUEST)
__attribute__((constructor)) void fail_on_request() {
  if (std::getenv("FAULT_CRASH")) std::abort();
  if (std::getenv("FAULT_HANG")) pause();
}
#elif defined(FAILS_IN_COMPANY)
__attribute__((constructor)) void fail_if_second() {
  if (std::getenv("A_DRIVER_IS_LOADED")) std::abort();
  setenv("A_DRIVER_IS_LOADED", "1", 1);
}
#elif defined(DEPENDENCY)
extern "C" int dependency() { return 1; }
#elif defined(DEPENDS)
extern "C" int dependency();
__attribute__((constructor)) void depend() { dependency(); }
#endif

#if !defined(NOT_A_DRIVER) && !defined(DEPENDENCY)
extern "C" int clIcdGetPlatformIDsKHR(unsigned /*room*/, void** /*platforms*/, unsigned* count) {
  if (count) *count = 0;
  return -1001;
}
#endif
