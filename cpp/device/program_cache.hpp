#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "device/context.hpp"
#include "device/pace.hpp"
#include "device/program.hpp"

namespace gpula {

/// A program as built for one device, with all its kernels.
struct BuiltProgram {
  struct Kernel {
    cl_kernel handle = nullptr;
    std::string name;
    std::int64_t max_group_size = 0;
    std::int64_t local_bytes = 0;
    /// Guards the pace, and the arguments from when they are set until the enqueue.
    std::mutex mutex;
    Pace pace;
  };

  BuiltProgram(Context& context, cl_program handle, std::int64_t group, bool is_users);
  BuiltProgram(const BuiltProgram&) = delete;
  BuiltProgram& operator=(const BuiltProgram&) = delete;
  ~BuiltProgram();

  Context& context;
  cl_program handle;
  std::int64_t group;
  bool is_users;
  std::deque<Kernel> kernels;
};

/// A device's programs. Those used last are kept in memory, and more of them on disk. A build
/// holds up only the threads that need that program, or a compiler that cannot be shared.
class ProgramCache {
 public:
  /// Each costs a driver about 0.2 MB and several memory mappings.
  static constexpr std::size_t kMostPrograms = 512;

  explicit ProgramCache(Context& context) : context_(context) {}

  /// GROUP is `group`, halved down to `least_group` until every kernel can run with it.
  std::shared_ptr<BuiltProgram> get(const Program& program, std::int64_t group,
                                    std::int64_t least_group);
  std::int64_t programs_built() const { return programs_built_; }

 private:
  struct Entry {
    std::mutex building;
    std::shared_ptr<BuiltProgram> built;
    std::uint64_t last_use = 0;
  };

  std::shared_ptr<Entry> entry_for(const std::string& key);

  Context& context_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Entry>> entries_;
  std::uint64_t uses_ = 0;
  std::atomic<std::int64_t> programs_built_{0};
};

}  // namespace gpula
