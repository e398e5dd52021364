#include "device/rehearsal.hpp"

#include <mutex>
#include <set>

#include "base/checksum.hpp"
#include "base/silence.hpp"
#include "device/toolchain.hpp"
#include "discovery/disk_cache.hpp"
#include "discovery/stand_in.hpp"

namespace gpula {

namespace {

struct Rehearsed {
  std::set<std::string> keys;
  std::vector<NeededProgram> programs;
};

thread_local Rehearsed* rehearsed = nullptr;

// Spares later rehearsals the writing out of the same sources.
bool is_first_request(const Device& device, const NeededProgram& needed) {
  static std::mutex mutex;
  static auto& asked = *new std::set<std::pair<const Device*, std::uint64_t>>;
  const std::lock_guard lock(mutex);
  return asked.emplace(&device, fnv1a(needed.program.key(needed.group))).second;
}

}  // namespace

std::vector<NeededProgram> programs_needed_by(const Device& device,
                                              const std::function<void(const Device&)>& work) {
  if (is_stand_in(device)) {
    work(device);
    return {};
  }
  constexpr int kMostLaunches = 50'000;
  const HostSilence silence;
  Rehearsed found;
  rehearsed = &found;
  allow_idle_launches(kMostLaunches);
  try {
    work(stand_in_for(device));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the real work will say why
  }
  rehearsed = nullptr;
  return std::move(found.programs);
}

void note_rehearsed(const NeededProgram& program) {
  if (rehearsed && rehearsed->keys.insert(program.program.key(program.group)).second)
    rehearsed->programs.push_back(program);
}

int build_side_by_side(const Device& device, const std::vector<NeededProgram>& programs,
                       Urgency urgency) {
  if (programs.empty() || !toolchain_of(device)) return 0;
  int missing = 0;
  for (const NeededProgram& each : programs) {
    if (urgency == Urgency::needed && !is_first_request(device, each)) continue;
    const BuildInput input(device, each.program, each.group);
    if (is_remembered(device, input.key())) continue;
    start_build(device, input, urgency);
    ++missing;
  }
  return missing;
}

}  // namespace gpula
