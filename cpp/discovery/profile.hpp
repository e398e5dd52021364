#pragma once

#include "gpula/devices.hpp"

/// `GPULA_PROFILE` makes one device stand in for a family of GPUs, so that their kernels, methods
/// and limits can be tested on any machine.
namespace gpula {

struct Profile;

/// Null if the variable is unset. An unknown name is an error.
const Profile* requested_profile();

/// Gives the device the family's type and limits. It keeps its id, and any lower limit of its own.
void imitate(const Profile& profile, Device& device);

/// False for a device that only a profile calls a GPU.
bool is_real_gpu(const Device& device);

}  // namespace gpula
