#include <algorithm>
#include <array>
#include <ctime>
#include <future>

#include "base/text.hpp"
#include "discovery/disk_cache.hpp"
#include "discovery/drivers.hpp"
#include "os/installation.hpp"
#include "os/worker.hpp"

namespace gpula {
namespace {

constexpr const char* kSurvived = "ok";
constexpr const char* kHung = "hung";
constexpr const char* kNotProbed = "not probed";
constexpr const char* kUnloadable = "unloadable";
constexpr std::time_t kSecondsUntilRetry = 3600;

double probe_seconds() {
  const double seconds = std::atof(os::environment("GPULA_PROBE_SECONDS").value_or("").c_str());
  return seconds > 0 ? seconds : 15;
}

// A verdict holds for one machine, since the nodes of a cluster share the cache, and while the
// files and the settings that change how drivers start are the same.
std::string verdict_key(const std::vector<std::string>& files) {
  std::string key = text(os::host_name(), ' ', os::cxx_runtime(), ' ', probe_seconds());
  for (const std::string& file : files) key += text('\n', file, ' ', os::file_stamp(file));
  for (const char* variable : {os::kPreloadVariable, "POCL_DEVICES", "RUSTICL_ENABLE"}) {
    key += '\n' + os::environment(variable).value_or("");
  }
  return key;
}

/// kSurvived, kUnloadable, kHung, kNotProbed, or how the child died.
std::string run_probe(const std::vector<std::string>& files) {
  std::vector<std::string> command{os::probe_program(), os::cxx_runtime()};
  command.insert(command.end(), files.begin(), files.end());
  const os::ChildResult child = os::run_child(command, probe_seconds());
  if (!child.started) return kNotProbed;
  return child.timed_out ? kHung : child.reply.empty() ? child.ending : child.reply;
}

struct StoredVerdict {
  std::string verdict;
  /// When the driver is tried again, unless it survived.
  std::time_t expiry = 0;
};

StoredVerdict stored_verdict(const std::string& key) {
  StoredVerdict stored;
  std::istringstream record(recall("drivers", key).value_or(""));
  std::getline(record, stored.verdict) >> stored.expiry;
  return stored;
}

/// kSurvived, kHung, kNotProbed, or how the child died.
std::string verdict_on(const std::vector<std::string>& files) {
  const std::string key = verdict_key(files);
  const StoredVerdict stored = stored_verdict(key);
  if (stored.verdict == kSurvived || std::time(nullptr) < stored.expiry) return stored.verdict;
  std::string verdict = run_probe(files);
  if (verdict == kNotProbed) return verdict;
  // It will run no code here either, but may once its dependencies are installed.
  if (verdict == kUnloadable) return kSurvived;
  // One slow start proves nothing: the disk may have been cold, or the card asleep.
  const bool is_first_time_out = verdict == kHung && stored.verdict != kHung;
  const std::time_t expiry = is_first_time_out ? 0 : std::time(nullptr) + kSecondsUntilRetry;
  remember("drivers", key, text(verdict, '\n', expiry));
  return verdict;
}

bool is_harmless(const std::string& verdict) {
  return verdict == kSurvived || verdict == kNotProbed;
}

void condemn(Driver& driver, const char* cause, const std::string& what,
             const std::string& remedy) {
  driver.dangerous = true;
  driver.fault = {"driver", Status::problem, cause,
                  text(driver.label(), ' ', what, ", so gpula leaves it out"),
                  text(remedy, ". It is tried again within an hour, or after ",
                       os::how_to_remove_folder(os::cache_directory() + "/drivers"))};
}

std::vector<std::string> files_of(const std::vector<Driver*>& drivers) {
  std::vector<std::string> files;
  files.reserve(drivers.size());
  for (const Driver* driver : drivers) files.push_back(driver->file);
  return files;
}

void probe_together(std::vector<Driver*> drivers) {
  if (drivers.size() < 2 || is_harmless(verdict_on(files_of(drivers)))) return;
  // Where one must go, keep the GPU vendor's.
  std::stable_partition(drivers.begin(), drivers.end(), [](const Driver* driver) {
    return contains(driver->name, "nvidia") || contains(driver->name, "amdocl") ||
           contains(driver->name, "igdrcl") || contains(driver->name, "nvopencl");
  });
  std::vector<std::string> kept;
  for (Driver* driver : drivers) {
    kept.push_back(driver->file);
    if (is_harmless(verdict_on(kept))) continue;
    kept.pop_back();
    condemn(*driver, "drivers-conflict", "works alone but fails beside " + join(kept),
            text("to use it in their place, ", os::kHowToUseOneDriver));
  }
}

}  // namespace

void probe_drivers(Discovery& found) {
  std::vector<std::pair<Driver*, std::future<std::string>>> trials;
  for (Driver& driver : found.drivers) {
    if (driver.file.empty() || driver.fault || !(driver.registered || driver.adoptable)) continue;
    trials.emplace_back(&driver,
                        std::async(std::launch::async, verdict_on, std::vector{driver.file}));
  }
  std::vector<Driver*> survivors;
  for (auto& [driver, trial] : trials) {
    const std::string verdict = trial.get();
    if (verdict == kNotProbed) found.probed = false;
    if (is_harmless(verdict)) {
      survivors.push_back(driver);
    } else if (verdict == kHung) {
      condemn(*driver, "driver-hangs", text("did not list its devices in ", probe_seconds(), " s"),
              "reinstall it, or raise GPULA_PROBE_SECONDS if it is only slow");
    } else {
      condemn(*driver, "driver-crashes", text("crashes when it starts (", verdict, ")"),
              "reinstall or upgrade it");
    }
  }
  probe_together(survivors);
}

}  // namespace gpula
