#include "base/hooks.hpp"

#include <mutex>
#include <set>

#include "base/silence.hpp"
#include "gpula/error.hpp"

namespace gpula {

namespace {

Host current_host;
Host silent_host;
thread_local int silences = 0;

bool is_first_time(const std::string& message) {
  static std::mutex mutex;
  static std::set<std::string> given;
  const std::lock_guard lock(mutex);
  return given.insert(message).second;
}

}  // namespace

const char* version() { return GPULA_VERSION; }

void set_host(const Host& host) {
  current_host = host;
  silent_host.language = host.language;
  silent_host.cache_directory = host.cache_directory;
}

const Host& host() { return silences > 0 ? silent_host : current_host; }

HostSilence::HostSilence() { ++silences; }

HostSilence::~HostSilence() { --silences; }

bool HostSilence::is_on() { return silences > 0; }

const char* in_host_language(const char* r, const char* python) {
  return current_host.language == Dialect::r ? r : python;
}

void warn(const std::string& message) {
  if (host().warn) host().warn(message);
}

void warn_once(const std::string& message) {
  if (!HostSilence::is_on() && is_first_time(message)) warn(message);
}

void check_interrupt() {
  if (host().interrupt_requested && host().interrupt_requested()) {
    throw Interrupted("interrupted");
  }
}

void report_progress(const std::string& task, double fraction) {
  if (host().progress) host().progress(task, fraction);
}

}  // namespace gpula
