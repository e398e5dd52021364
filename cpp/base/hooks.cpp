#include "base/hooks.hpp"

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
