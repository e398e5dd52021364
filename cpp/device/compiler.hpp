#pragma once

#include <mutex>

#include "device/context.hpp"
#include "device/program.hpp"

namespace gpula {

/// Builds the program, or loads it from the disk cache. A failure is a DeviceError that holds the
/// compiler's log. Hold `lock_compiler`.
cl_program compile(const Context& context, const Program& program, std::int64_t group);

/// PoCL, Mesa and Oclgrind share the system's LLVM, which is not safe to enter from two threads.
/// The vendors' drivers bring compilers of their own, and for them this locks nothing.
std::unique_lock<std::recursive_mutex> lock_compiler(const Device& device);

}  // namespace gpula
