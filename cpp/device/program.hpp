#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpula {

/// OpenCL C source. `#include "folder/name.cl"` lines are filled in from kernels/ when it is built.
class Program {
 public:
  /// `file` is a path in kernels/, such as "ops/scan.cl".
  explicit Program(std::string_view file);
  /// A user's own text, built as it stands.
  static Program verbatim(std::string source, std::string options);

  /// Each distinct set of definitions is compiled once, so sizes belong in kernel arguments.
  Program& define(std::string_view name, std::string_view value);
  Program& define(std::string_view name, std::int64_t value);
  /// Adds text after the definitions so far and before the file.
  Program& prepend(std::string_view code);

  bool is_users() const { return file_.empty(); }
  /// Stands for the whole source in the in-memory cache.
  std::string key(std::int64_t group) const;
  /// `group` is defined as GROUP in gpula's own programs.
  std::string source(std::int64_t group) const;
  const std::string& file() const { return file_; }
  const std::string& options() const { return options_; }

 private:
  std::string file_;
  std::string preamble_;
  std::string options_;
};

}  // namespace gpula
