#include "base/messages.hpp"

#include <array>
#include <iomanip>
#include <mutex>
#include <set>

#include "gpula/error.hpp"

namespace gpula {
namespace {

Host current_host;

bool is_first_time(const std::string& message) {
  static std::mutex mutex;
  static std::set<std::string> given;
  const std::lock_guard lock(mutex);
  return given.insert(message).second;
}

}  // namespace

const char* version() { return GPULA_VERSION; }

void set_host(const Host& host) { current_host = host; }

const Host& host() { return current_host; }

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

const char* in_host_language(const char* r, const char* python) {
  return current_host.language == Dialect::r ? r : python;
}

void warn(const std::string& message) {
  if (current_host.warn) current_host.warn(message);
}

void warn_once(const std::string& message) {
  if (is_first_time(message)) warn(message);
}

void check_interrupt() {
  if (current_host.interrupt_requested && current_host.interrupt_requested()) {
    throw Interrupted("interrupted");
  }
}

void report_progress(const std::string& task, double fraction) {
  if (current_host.progress) current_host.progress(task, fraction);
}

}  // namespace gpula
