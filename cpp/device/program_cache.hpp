#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "device/launch.hpp"

namespace gpula {

/// A device's compiled programs, kept in memory and on disk.
class ProgramCache {
 public:
  /// The kernel's arguments are shared state: hold `mutex` from setting them until the enqueue.
  struct Kernel {
    cl_kernel handle = nullptr;
    std::mutex mutex;
  };

  explicit ProgramCache(Context& context) : context_(context) {}

  Kernel& kernel(const Program& program, std::string_view name);
  std::int64_t programs_built() const { return programs_built_; }

 private:
  cl_program build(const Program& program, std::string_view kernel_name);
  cl_program load_binary(const std::string& binary, const std::string& options);

  Context& context_;
  std::mutex kernels_mutex_;
  std::unordered_map<std::string, Kernel> kernels_;
  std::unordered_map<std::string, cl_program> programs_;
  std::atomic<std::int64_t> programs_built_{0};
};

}  // namespace gpula
