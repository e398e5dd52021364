#include "discovery/device_queries.hpp"

#include <algorithm>
#include <array>
#include <iomanip>

#include "base/text.hpp"
#include "discovery/vendors.hpp"
#include "os/installation.hpp"

namespace gpula {

namespace {

// Older headers lack these.
constexpr cl_device_info kDeviceUuid = 0x106A;
constexpr cl_device_info kPciBusInfo = 0x410F;
constexpr cl_device_info kNvidiaCapabilityMajor = 0x4000;
constexpr cl_device_info kNvidiaCapabilityMinor = 0x4001;
constexpr cl_device_info kNvidiaKernelTimeout = 0x4005;
constexpr cl_device_info kNvidiaPciBus = 0x4008;
constexpr cl_device_info kNvidiaPciSlot = 0x4009;
constexpr cl_device_info kNvidiaPciDomain = 0x400A;
constexpr cl_device_info kAmdTopology = 0x4037;
constexpr cl_device_info kIntelSubGroupSizes = 0x4108;
constexpr cl_device_info kIntelUnitsPerSubSlice = 0x4254;

struct AmdTopology {
  /// 1 for PCI Express.
  cl_uint type;
  std::array<cl_uchar, 17> unused;
  cl_uchar bus, slot, function;
};
static_assert(sizeof(AmdTopology) == 24);

int device_number(const Device& device, cl_device_info key) {
  return static_cast<int>(device_value<cl_uint>(device.handle, key));
}

std::string hex_digits(int value, int width) {
  return text(std::hex, std::setfill('0'), std::setw(width), value);
}

std::string bus_address(int bus, int slot, int function) {
  return text(hex_digits(bus, 2), ':', hex_digits(slot, 2), '.', function);
}

// AMD's query gives no domain. Bus 0, slot 0 is the host bridge, and so stands for no answer.
std::string pci_address_of(const Device& device) {
  if (has_extension(device, "cl_khr_pci_bus_info")) {
    const auto [domain, bus, slot, function] =
        device_value<std::array<int, 4>>(device.handle, kPciBusInfo);
    if (domain || bus || slot)
      return hex_digits(domain, 4) + ':' + bus_address(bus, slot, function);
  }
  if (has_extension(device, "cl_nv_device_attribute_query")) {
    const int domain = device_number(device, kNvidiaPciDomain);
    const int bus = device_number(device, kNvidiaPciBus);
    const int slot = device_number(device, kNvidiaPciSlot);
    if (domain || bus || slot)
      return hex_digits(domain, 4) + ':' + bus_address(bus, slot / 8, slot % 8);
  }
  if (has_extension(device, "cl_amd_device_attribute_query")) {
    const auto place = device_value<AmdTopology>(device.handle, kAmdTopology);
    if (place.type == 1) return bus_address(place.bus, place.slot, place.function);
  }
  return "";
}

std::string uuid_of(const Device& device) {
  if (!has_extension(device, "cl_khr_device_uuid")) return "";
  std::string digits;
  for (const cl_uchar byte : device_value<std::array<cl_uchar, 16>>(device.handle, kDeviceUuid)) {
    digits += hex_digits(byte, 2);
  }
  return digits.find_first_not_of('0') == std::string::npos ? "" : digits;
}

/// Vendors count their compute units differently, and none reports its lanes.
struct ComputeUnit {
  int float_lanes;
  bool has_slow_double;
  int per_multiprocessor = 1;
};

ComputeUnit nvidia_unit(int capability) {
  const bool is_compute_card = capability == 60 || capability == 70 || capability == 80 ||
                               capability == 90 || capability == 100;
  const bool is_kepler = capability / 10 == 3;
  const bool has_64_lanes = capability == 60 || (capability >= 70 && capability <= 80);
  return {is_kepler ? 192 : has_64_lanes ? 64 : 128, !is_compute_card};
}

ComputeUnit amd_unit(const std::string& name) {
  constexpr std::array kInstinctCards{"gfx906", "gfx908", "gfx90a", "gfx94", "gfx95"};
  const bool is_instinct = std::any_of(kInstinctCards.begin(), kInstinctCards.end(),
                                       [&](const char* model) { return contains(name, model); });
  // From gfx10 on, AMD's own driver counts pairs of units. Mesa's, whose names differ, never does.
  return {name.rfind("gfx1", 0) == 0 ? 128 : 64, !is_instinct};
}

ComputeUnit intel_unit(const Device& device, const Platform& platform) {
  const bool has_slow_double = !contains(device.name, "GPU Max");
  // Mesa counts Xe-cores, and Intel's own driver the execution units within them.
  if (platform.name == "rusticl") return {128, has_slow_double};
  // The smallest sub-group is as wide as a unit: 8, or 16 in the Max series and from Xe2 on.
  const auto sub_groups =
      device_value<std::array<std::size_t, 8>>(device.handle, kIntelSubGroupSizes);
  const int per_core = device_number(device, kIntelUnitsPerSubSlice);
  return {sub_groups[0] == 16 ? 16 : 8, has_slow_double, per_core > 0 ? per_core : 8};
}

ComputeUnit compute_unit_of(const Device& device, const Platform& platform) {
  if (device.type == DeviceType::gpu) {
    if (device.vendor_id == kNvidiaVendor) return nvidia_unit(device.compute_capability);
    if (device.vendor_id == kAmdVendor) return amd_unit(device.name);
    if (device.vendor_id == kIntelVendor) return intel_unit(device, platform);
    if (device.vendor == "Apple") return {128, false};
  }
  return {std::max(1, device.vector_bytes / 4), false};
}

}  // namespace

bool has_extension(const Device& device, const char* extension) {
  return std::count(device.extensions.begin(), device.extensions.end(), extension) > 0;
}

void ask_vendor_extensions(Device& device) {
  device.has_watchdog = device.type == DeviceType::gpu && os::watchdog_seconds();
  if (has_extension(device, "cl_nv_device_attribute_query")) {
    device.compute_capability = 10 * device_number(device, kNvidiaCapabilityMajor) +
                                device_number(device, kNvidiaCapabilityMinor);
    device.has_watchdog = device_number(device, kNvidiaKernelTimeout) != 0;
  }
  device.pci_address = pci_address_of(device);
  device.uuid = uuid_of(device);
}

void describe_processors(Device& device, const Platform& platform) {
  const ComputeUnit unit = compute_unit_of(device, platform);
  device.multiprocessors = std::max(1, device.compute_units / unit.per_multiprocessor);
  device.float_lanes = device.compute_units * unit.float_lanes;
  device.has_slow_double = unit.has_slow_double;
}

}  // namespace gpula
