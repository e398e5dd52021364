#include "os/worker.hpp"

#include <chrono>
#include <cstdint>

namespace gpula::os {

std::optional<std::string> Worker::ask(const std::vector<std::string>& request, double seconds,
                                       const std::atomic<bool>& cancelled) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  const auto transfer = [&](Direction direction, void* data, std::size_t bytes) {
    for (char* at = static_cast<char*>(data); bytes > 0;) {
      if (cancelled || std::chrono::steady_clock::now() > deadline) return false;
      const std::optional<std::size_t> moved = move_some(direction, at, bytes);
      if (!moved) return false;
      at += *moved;
      bytes -= *moved;
    }
    return true;
  };
  bool is_well = is_alive();
  for (std::string text : request) {
    std::uint64_t size = text.size();
    is_well = is_well && transfer(Direction::to_child, &size, sizeof size) &&
              transfer(Direction::to_child, text.data(), size);
  }
  std::uint64_t size = 0;
  if (is_well && transfer(Direction::from_child, &size, sizeof size) && size <= 1U << 30) {
    std::string answer(size, '\0');
    if (transfer(Direction::from_child, answer.data(), size)) return answer;
  }
  end();
  return std::nullopt;
}

}  // namespace gpula::os
