#include "base/text.hpp"

#include <array>
#include <iomanip>

namespace gpula {

std::string join(const std::vector<std::string>& items, const char* separator) {
  std::string joined;
  for (std::size_t i = 0; i < items.size(); ++i) joined += (i ? separator : "") + items[i];
  return joined;
}

std::vector<std::string> split(const std::string& whole, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(whole);
  for (std::string piece; std::getline(stream, piece, separator);) {
    if (!piece.empty()) pieces.push_back(piece);
  }
  return pieces;
}

std::string lower_case(std::string word) {
  for (char& letter : word) letter = std::tolower(letter, std::locale::classic());
  return word;
}

std::string trimmed(const std::string& line) {
  constexpr const char* kBlanks = " \t\r\n";
  const std::size_t first = line.find_first_not_of(kBlanks);
  if (first == std::string::npos) return "";
  return line.substr(first, line.find_last_not_of(kBlanks) + 1 - first);
}

std::string describe_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return text(std::setprecision(4), bytes, ' ', kUnits[unit]);
}

}  // namespace gpula
