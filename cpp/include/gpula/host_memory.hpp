#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace gpula {

/// Host memory whose address can be lent for good, and which still need not stay in RAM.
class HostMemory {
 public:
  explicit HostMemory(std::size_t bytes);
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory();

  void* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  std::size_t hash() const;
  /// Whether it has pages of its own, without which the next two do nothing.
  bool is_paged() const { return bytes_ >= std::size_t{1} << 18; }

  /// Moves the contents to a nameless file in `folder`, from which a page returns when it is
  /// touched. They stay in RAM if the file cannot be written.
  void set_aside(const std::string& folder);
  /// Frees the pages, and leaves the contents undefined.
  void discard();

 private:
  void* data_;
  std::size_t bytes_;
  std::optional<std::size_t> filed_hash_;
};

}  // namespace gpula
