#pragma once

#include <functional>
#include <vector>

#include "device/builders.hpp"

namespace gpula {

/// The arguments of a `Module`.
struct NeededProgram {
  Program program;
  std::int64_t group;
  std::int64_t least_group;
};

/// Runs `work` on the device's stand-in (discovery/stand_in.hpp), with the host's hooks silent, and
/// returns the programs that it used. An error merely ends it. Inside another, it only runs `work`.
std::vector<NeededProgram> programs_needed_by(
    const Device& device, const std::function<void(const Device& stand_in)>& work);
/// For a stand-in's program cache.
void note_rehearsed(const NeededProgram& program);

/// Starts workers on those that are not in the disk cache, and returns how many that is.
int build_side_by_side(const Device& device, const std::vector<NeededProgram>& programs,
                       Urgency urgency = Urgency::needed);

/// `hook` is called with each device that is opened from now on.
void call_when_opened(void (*hook)(const Device& device));

}  // namespace gpula
