#pragma once

#include <cstddef>

/// The parts of gpula-probe, which uses nothing from the C++ runtime.
namespace gpula::probe {

/// Both return the exit status.
int run(int count, char** arguments);
int serve_builds(int count, char** arguments);

// What each system provides, beside main().

void open_cxx_runtime(const char* file);
void* open_library(const char* file);
void* symbol(void* library, const char* name);
/// These use the parent's channel, and return the bytes moved: none or fewer once it has gone.
std::ptrdiff_t read_some(void* data, std::size_t bytes);
std::ptrdiff_t write_some(const void* data, std::size_t bytes);
void end_with_parent();
/// Skips the drivers' destructors, which are not on trial.
[[noreturn]] void end(int status);

}  // namespace gpula::probe
