#pragma once

#include "gpula/devices.hpp"
#include "gpula/opencl.hpp"

/// What the standard queries do not tell about a device.
namespace gpula {

/// Zero if the driver does not answer.
template <typename T>
T device_value(void* device, cl_device_info key) {
  T value{};
  cl().clGetDeviceInfo(static_cast<cl_device_id>(device), key, sizeof value, &value, nullptr);
  return value;
}

bool has_extension(const Device& device, const char* extension);

/// Fills in `compute_capability`, `has_watchdog`, `pci_address` and `uuid`.
void ask_vendor_extensions(Device& device);
/// Fills in `multiprocessors`, `float_lanes` and `has_slow_double`.
void describe_processors(Device& device, const Platform& platform);

}  // namespace gpula
