#pragma once

#include <mutex>

#include "device/context.hpp"
#include "device/program.hpp"

namespace gpula {

/// What a compiler is given.
struct BuildInput {
  std::string name;
  std::string source;
  std::string options;
  bool is_own;

  BuildInput(const Device& device, const Program& program, std::int64_t group);
  /// Of its record in the disk cache.
  std::string key() const;
};

struct Compiled {
  cl_program handle;
  /// False if an earlier build's result was loaded from the disk cache.
  bool is_new;
};

/// Loads the program from a worker or the disk cache, or builds it. A failure is a DeviceError that
/// holds the compiler's log.
Compiled compile(const Context& context, const Program& program, std::int64_t group);

/// Null if the driver refuses the binary.
cl_program load_binary(const Context& context, const std::string& binary,
                       const std::string& options, std::string* log = nullptr);
/// Builds in this process, with no cache.
std::string binary_from_driver(const Context& context, const BuildInput& input);

/// PoCL, Mesa and Oclgrind share the system's LLVM, which is not safe to enter from two threads.
/// The vendors' drivers bring compilers of their own, and for them this locks nothing.
std::unique_lock<std::recursive_mutex> lock_compiler(const Device& device);

}  // namespace gpula
