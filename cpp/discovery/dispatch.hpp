#pragma once

#include "gpula/opencl.hpp"
#include "os/icd.hpp"
#include "os/os.hpp"

/// Where the calls of `cl()` go. Both functions run during discovery, before any such call.
namespace gpula {

/// Sends calls through a loader, and so through its layers.
void route_through(const os::Library& loader);

/// Readies a platform that no loader has listed. Returns false if its driver cannot be called.
bool take_over_dispatch(const os::IcdFunctions& driver, cl_platform_id platform);

}  // namespace gpula
