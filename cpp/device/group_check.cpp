#include "device/group_check.hpp"

#include <random>

#include "base/checksum.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/context.hpp"
#include "device/embedded_kernels.hpp"
#include "device/rehearsal.hpp"
#include "device/toolchain.hpp"
#include "discovery/disk_cache.hpp"
#include "discovery/stand_in.hpp"
#include "gpula/error.hpp"

namespace gpula {

namespace {

using Verdict = GroupVerdicts::Verdict;

// The variant on trial, for each check that this thread is inside.
// Never destroyed: MinGW frees a thread's variables before it runs their destructors.
thread_local auto& trials = *new std::map<const GroupCheck*, Verdict>;

bool passes_as(Verdict variant, const Device& device, const GroupCheck& check) {
  struct Trial {
    const GroupCheck* check;
    ~Trial() { trials.erase(check); }
  } const trial{&check};
  trials[&check] = variant;
  const Uncounted uncounted;
  try {
    return check.gives_known_answers(device);
  } catch (const ValueError&) {
    // A wrong result inside the check, such as a zero pivot.
    return false;
  }
}

std::string verdict_record(const Device& device, const GroupCheck& check) {
  static const std::uint64_t kernels = [] {
    std::uint64_t hash = 0;
    for (const EmbeddedKernel& kernel : embedded_kernels()) hash += fnv1a(kernel.source);
    return hash;
  }();
  return text("check of ", check.family, ' ', device.profile, ' ', kernels);
}

Verdict try_variants(const Device& device, const GroupCheck& check) {
  const std::string key = verdict_record(device, check);
  if (const auto known = recall(device, key)) return static_cast<Verdict>(std::stoi(*known));
  if (is_stand_in(device)) {
    passes_as(Verdict::groups, device, check);
    return Verdict::groups;
  }
  if (toolchain_of(device)) {
    build_side_by_side(device, programs_needed_by(device, [&](const Device& stand_in) {
                         passes_as(Verdict::groups, stand_in, check);
                       }));
  }
  Verdict verdict = Verdict::groups;
  // A failed build or launch may be a passing fault, so only answers are remembered on disk.
  bool answered = true;
  try {
    if (!passes_as(Verdict::groups, device, check)) verdict = Verdict::plain;
  } catch (const DeviceError&) {
    verdict = Verdict::plain;
    answered = false;
  }
  if (verdict == Verdict::plain && !passes_as(verdict, device, check)) verdict = Verdict::neither;
  if (answered) remember(device, key, text(static_cast<int>(verdict)));
  return verdict;
}

Verdict verdict_of(const Device& device, const GroupCheck& check) {
  GroupVerdicts& verdicts = context_of(device).verdicts();
  if (const auto known = verdicts.find(check)) return *known;
  if (const auto trial = trials.find(&check); trial != trials.end()) return trial->second;
  Verdict verdict = Verdict::plain;
  try {
    verdict = try_variants(device, check);
  } catch (const MemoryError&) {
    // The job itself may still fit. The check is tried again with the next.
    return Verdict::plain;
  }
  if (verdicts.add(check, verdict) && verdict == Verdict::plain) {
    warn(text("the kernels for ", check.family, " failed their self-check on ", device.id,
              ", so slower ones serve. A newer driver than ", device.driver_version, " may help."));
  }
  return verdict;
}

}  // namespace

std::int64_t trusted_group_size(const Device& device, const GroupCheck& check,
                                std::int64_t wanted) {
  if (wanted == 1) return 1;
  const Verdict verdict = verdict_of(device, check);
  if (verdict != Verdict::neither) return verdict == Verdict::groups ? wanted : 1;
  throw DeviceError(text("the kernels for ", check.family, " give wrong answers on ", device.id,
                         " with driver ", device.driver_version,
                         ", and failed their self-check. Upgrade the driver, or choose another "
                         "device."));
}

std::vector<double> check_values(std::int64_t count, unsigned seed) {
  std::minstd_rand engine(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(engine() % 16);
  return values;
}

std::optional<Verdict> GroupVerdicts::find(const GroupCheck& check) {
  const std::lock_guard lock(mutex_);
  const auto found = verdicts_.find(&check);
  return found == verdicts_.end() ? std::nullopt : std::optional(found->second);
}

bool GroupVerdicts::add(const GroupCheck& check, Verdict verdict) {
  const std::lock_guard lock(mutex_);
  return verdicts_.emplace(&check, verdict).second;
}

}  // namespace gpula
