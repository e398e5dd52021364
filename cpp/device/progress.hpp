#pragma once

#include <chrono>
#include <string>

#include "device/context.hpp"

namespace gpula {

/// Shows the progress of a task once it has lasted a second. A task inside another shows nothing.
class Progress {
 public:
  /// `operations` is a rough count. A small task is never waited for, which would slow it.
  Progress(Context& context, std::string task, double operations);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Says that this much is enqueued. The user can interrupt here.
  void reach(double fraction);

 private:
  Context& context_;
  std::string task_;
  bool watched_;
  bool shown_ = false;
  double reached_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gpula
