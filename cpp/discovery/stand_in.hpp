#pragma once

#include "gpula/devices.hpp"
#include "gpula/opencl.hpp"
#include "os/icd.hpp"

namespace gpula {

/// A device with the same description, whose driver does nothing and reads zeros. Work on it takes
/// no time and no memory, changes nothing that a real device has, and shows which programs the same
/// work will need. A self-check should run on it, and then count as passed.
const Device& stand_in_for(const Device& device);
bool is_stand_in(const Device& device);

/// The stand-ins' driver.
const cl_icd_dispatch& idle_driver();
bool is_idle_object(const void* handle);
/// This thread's launches on stand-ins fail after so many more, which ends any loop that zeros
/// would keep going.
void allow_idle_launches(int count);

}  // namespace gpula
