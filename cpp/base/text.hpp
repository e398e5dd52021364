#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace gpula {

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
