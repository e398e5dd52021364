#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace gpula {

/// Grows `target` once for all the parts. Every launch writes its kernel's text, so this is hot.
template <typename... Parts>
void append(std::string& target, const Parts&... parts) {
  const std::size_t size = target.size();
  target.resize((size + ... + std::string_view(parts).size()));
  char* end = target.data() + size;
  const auto put = [&end](std::string_view part) { end += part.copy(end, part.size()); };
  (put(parts), ...);
}

/// Joins anything printable into one string.
template <typename... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

std::string join(const std::vector<std::string>& items, const char* separator = ", ");
/// Leaves out empty pieces.
std::vector<std::string> split(const std::string& whole, char separator);
std::string lower_case(std::string word);
std::string trimmed(const std::string& line);
inline bool contains(std::string_view whole, std::string_view piece) {
  return whole.find(piece) != std::string_view::npos;
}
/// Such as "1.5 GiB".
std::string describe_bytes(double bytes);

}  // namespace gpula
