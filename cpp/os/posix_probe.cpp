#include <dlfcn.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <csignal>

#include "os/probe.hpp"

namespace gpula::probe {

constexpr int kChannel = 3;

void open_cxx_runtime(const char* file) { dlopen(file, RTLD_LAZY | RTLD_GLOBAL); }

// Lazy binding is ocl-icd's way, and the one under which a missing symbol kills the process.
void* open_library(const char* file) { return dlopen(file, RTLD_LAZY | RTLD_LOCAL); }

void* symbol(void* library, const char* name) { return dlsym(library, name); }

std::ptrdiff_t read_some(void* data, std::size_t bytes) { return read(kChannel, data, bytes); }

std::ptrdiff_t write_some(const void* data, std::size_t bytes) {
  return write(kChannel, data, bytes);
}

// On macOS, or if the parent has died already, the next read ends this process.
void end_with_parent() {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

void end(int status) { _exit(status); }

}  // namespace gpula::probe

int main(int count, char** arguments) { gpula::probe::end(gpula::probe::run(count, arguments)); }
