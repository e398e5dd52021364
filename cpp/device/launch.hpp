#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "device/context.hpp"
#include "device/pool.hpp"

namespace gpula {

/// OpenCL C source. `#include "name.cl"` lines are filled in from kernels/ when it is built.
class Program {
 public:
  /// `file` is a name in kernels/, such as "gemv.cl".
  explicit Program(std::string_view file);
  /// A user's own text, built as it stands.
  static Program verbatim(std::string source, std::string options);

  /// Each distinct set of definitions is compiled once, so sizes belong in kernel arguments.
  Program& define(std::string_view name, std::string_view value);
  Program& define(std::string_view name, std::int64_t value);
  /// Adds text after the definitions so far and before the file.
  Program& prepend(std::string_view code);

  /// Stands for the whole source in the in-memory cache.
  std::string key() const { return file_ + '\n' + options_ + '\n' + preamble_; }
  std::string source() const;
  const std::string& file() const { return file_; }
  const std::string& options() const { return options_; }

 private:
  std::string file_;
  std::string preamble_;
  std::string options_;
};

/// How many work-groups to run, and their size, in up to three dimensions.
struct Grid {
  std::array<std::int64_t, 3> groups{1, 1, 1};
  /// All zeros leaves the size to the driver; `groups` then counts work-items.
  std::array<std::int64_t, 3> group_size{1, 1, 1};
  int dimensions = 3;

  static Grid of(std::int64_t groups, std::int64_t group_size) {
    return {{groups, 1, 1}, {group_size, 1, 1}, 1};
  }
};

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// A power of two, at most 256, that suits ordinary kernels on the device.
std::int64_t usual_group_size(const Device& device);

/// A kernel's arguments, in order. OpenCL's `long` is std::int64_t.
class Arguments {
 public:
  Arguments();

  Arguments& add_bytes(const void* value, std::size_t size);
  /// Keeps the buffer out of the pool until the launch is enqueued.
  Arguments& add(std::shared_ptr<Buffer> buffer);
  template <typename T, typename = std::enable_if_t<std::is_trivially_copyable_v<T>>>
  Arguments& add(const T& value) {
    static_assert(!std::is_same_v<T, bool>, "a kernel cannot take a bool");
    return add_bytes(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): cl_mem is a pointer
  }
  template <typename... Values>
  static Arguments of(const Values&... values) {
    Arguments arguments;
    (arguments.add(values), ...);
    return arguments;
  }

  std::int64_t bytes() const { return static_cast<std::int64_t>(bytes_.size()); }
  void bind(cl_kernel kernel, std::string_view kernel_name) const;

 private:
  std::string bytes_;
  std::vector<std::size_t> sizes_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
};

/// Builds the program if need be and enqueues one of its kernels. An empty grid does nothing.
/// A failed build is a DeviceError that holds the compiler's log.
void launch(Context& context, const Program& program, std::string_view kernel, const Grid& grid,
            const Arguments& arguments);

/// Builds the program and returns the largest group that this kernel can run with.
std::int64_t largest_group(Context& context, const Program& program, std::string_view kernel);

}  // namespace gpula
