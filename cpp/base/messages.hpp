#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "gpula/host.hpp"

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
/// Picks the spelling of a function name that the user would type.
const char* in_host_language(const char* r, const char* python);

const Host& host();
void warn(const std::string& message);
/// Does nothing if this very message was given before.
void warn_once(const std::string& message);
/// Throws `Interrupted` if the user asked for that.
void check_interrupt();
void report_progress(const std::string& task, double fraction);

}  // namespace gpula
