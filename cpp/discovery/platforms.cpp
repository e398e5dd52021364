#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "discovery/device_queries.hpp"
#include "discovery/drivers.hpp"
#include "discovery/profile.hpp"
#include "discovery/ranking.hpp"
#include "gpula/devices.hpp"

namespace gpula {
namespace {

template <typename Query, typename Handle>
std::string info_text(Query query, Handle handle, cl_uint key) {
  std::size_t size = 0;
  if (query(handle, key, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string value(size, '\0');
  query(handle, key, size, value.data(), nullptr);
  return trimmed(value.substr(0, value.find('\0')));
}

DeviceType device_type_of(cl_device_id handle, const Platform& platform) {
  const auto bits = device_value<cl_device_type>(handle, CL_DEVICE_TYPE);
  const bool gpu = (bits & CL_DEVICE_TYPE_GPU) != 0;
  const bool cpu = (bits & CL_DEVICE_TYPE_CPU) != 0;
  // Oclgrind claims to be every type at once.
  if ((gpu && cpu) || contains(platform.name, "Emulation")) return DeviceType::simulator;
  return gpu ? DeviceType::gpu : cpu ? DeviceType::cpu : DeviceType::accelerator;
}

std::string device_problem(const Device& device, cl_device_id handle) {
  if (device.version.rfind("OpenCL 1.0", 0) == 0) {
    return text("it offers ", device.version, " (driver ", device.driver_version,
                ") and gpula needs OpenCL 1.1");
  }
  if (!device_value<cl_bool>(handle, CL_DEVICE_AVAILABLE)) return "its driver marks it unavailable";
  if (!device_value<cl_bool>(handle, CL_DEVICE_COMPILER_AVAILABLE)) return "it has no compiler";
  return "";
}

Device describe_device(cl_device_id handle, const Platform& platform) {
  const auto words = [&](cl_uint key) { return info_text(cl().clGetDeviceInfo, handle, key); };
  const auto number = [&](cl_uint key) {
    return static_cast<int>(device_value<cl_uint>(handle, key));
  };
  Device device;
  device.handle = handle;
  device.platform = platform.index;
  device.name = words(CL_DEVICE_NAME);
  device.vendor = words(CL_DEVICE_VENDOR);
  device.version = words(CL_DEVICE_VERSION);
  device.driver_version = words(CL_DRIVER_VERSION);
  device.extensions = split(words(CL_DEVICE_EXTENSIONS), ' ');
  device.type = device_type_of(handle, platform);
  device.vendor_id = number(CL_DEVICE_VENDOR_ID);
  device.has_double = has_extension(device, "cl_khr_fp64");
  device.shares_host_memory =
      device.type == DeviceType::cpu || number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  device.compute_units = std::max(1, number(CL_DEVICE_MAX_COMPUTE_UNITS));
  device.clock_mhz = number(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.vector_bytes = 4 * number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  device.memory_bytes = device_value<cl_long>(handle, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.max_buffer_bytes = device_value<cl_long>(handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  device.local_memory_bytes = device_value<cl_long>(handle, CL_DEVICE_LOCAL_MEM_SIZE);
  device.max_group_size = device_value<std::ptrdiff_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto sizes =
      device_value<std::array<std::ptrdiff_t, 8>>(handle, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  device.max_item_sizes.assign(sizes.begin(), sizes.begin() + 3);
  device.max_argument_bytes = device_value<std::ptrdiff_t>(handle, CL_DEVICE_MAX_PARAMETER_SIZE);
  ask_vendor_extensions(device);
  describe_processors(device, platform);
  device.problem = device_problem(device, handle);
  return device;
}

Platform describe_platform(cl_platform_id handle, int index, bool adopted) {
  const auto words = [&](cl_uint key) { return info_text(cl().clGetPlatformInfo, handle, key); };
  Platform platform;
  platform.handle = handle;
  platform.index = index;
  platform.adopted = adopted;
  platform.name = words(CL_PLATFORM_NAME);
  platform.vendor = words(CL_PLATFORM_VENDOR);
  platform.version = words(CL_PLATFORM_VERSION);
  platform.extensions = split(words(CL_PLATFORM_EXTENSIONS), ' ');
  return platform;
}

std::vector<cl_device_id> device_handles(Platform& platform) {
  auto* handle = static_cast<cl_platform_id>(platform.handle);
  cl_uint count = 0;
  cl_int status = cl().clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> handles(status == CL_SUCCESS ? count : 0);
  if (!handles.empty()) {
    status = cl().clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, count, handles.data(), nullptr);
  }
  if (status == CL_SUCCESS && !handles.empty()) return handles;
  const bool empty = status == CL_SUCCESS || status == CL_DEVICE_NOT_FOUND;
  platform.problem =
      empty ? "it has no devices" : "listing its devices failed with " + describe_status(status);
  return {};
}

std::string vendor_word(const Platform& platform) {
  const std::string name = lower_case(platform.name);
  if (contains(name, "portable computing")) return "pocl";
  const std::string word = name.substr(0, name.find_first_of(" (:"));
  return word.empty() ? "unknown" : word;
}

struct Inventory {
  std::vector<Platform> platforms;
  std::vector<const Device*> devices;
};

Inventory take_inventory() {
  const Discovery& found = discovery();
  const os::SignalGuard signals;
  Inventory inventory;
  std::vector<Device*> all;
  for (const auto* handles : {&found.listed, &found.adopted}) {
    for (cl_platform_id handle : *handles) {
      Platform platform = describe_platform(handle, static_cast<int>(inventory.platforms.size()),
                                            handles == &found.adopted);
      for (cl_device_id device : device_handles(platform)) {
        all.push_back(new Device(describe_device(device, platform)));
        platform.devices.push_back(all.back());
      }
      inventory.platforms.push_back(std::move(platform));
    }
  }
  inventory.devices.assign(all.begin(), all.end());

  // Numbering by the platforms' names keeps ids the same under every loader.
  std::stable_sort(all.begin(), all.end(), [&](const Device* a, const Device* b) {
    const Platform& first = inventory.platforms[a->platform];
    const Platform& second = inventory.platforms[b->platform];
    return std::tie(first.name, first.version) < std::tie(second.name, second.version);
  });
  std::map<std::string, int> counts;
  for (Device* device : all) {
    const std::string kind =
        text(vendor_word(inventory.platforms[device->platform]), ':', name_of(device->type));
    device->id = text(kind, ':', counts[kind]++);
  }
  if (const Profile* profile = requested_profile()) {
    const Device* chosen = default_among(inventory.platforms, inventory.devices);
    for (Device* device : all) {
      if (device == chosen) imitate(*profile, *device);
    }
  }
  return inventory;
}

const Inventory& inventory() {
  static const Inventory& listed = *new Inventory(take_inventory());
  return listed;
}

}  // namespace

const char* name_of(DeviceType type) {
  constexpr std::array kNames{"gpu", "accelerator", "cpu", "simulator"};
  return kNames[static_cast<int>(type)];
}

const std::vector<Platform>& platforms() { return inventory().platforms; }

const std::vector<const Device*>& devices() { return inventory().devices; }

int count_devices(DeviceType type, const Platform* platform) {
  const std::vector<const Device*>& all = platform ? platform->devices : devices();
  return static_cast<int>(std::count_if(
      all.begin(), all.end(), [&](const Device* device) { return device->type == type; }));
}

}  // namespace gpula
