#pragma once

#include <chrono>
#include <string>

namespace gpula {

/// Shows the progress of a task once it has lasted a second. A task inside another shows nothing.
/// Little work is ever queued ahead, so what is enqueued is nearly what is done.
class Progress {
 public:
  explicit Progress(std::string task);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Says that this much is enqueued. The user can interrupt here.
  void reach(double fraction);

 private:
  std::string task_;
  bool is_outermost_;
  bool shown_ = false;
  double reached_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gpula
