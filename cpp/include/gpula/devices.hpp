#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpula {

enum class DeviceType : std::uint8_t { gpu, accelerator, cpu, simulator };

const char* name_of(DeviceType type);

/// One OpenCL device. Devices live as long as the process, so their addresses identify them.
struct Device {
  /// `vendor:type:n`, whatever the order of the platforms.
  std::string id;
  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  DeviceType type = DeviceType::cpu;
  /// Position in `platforms()`.
  int platform = 0;
  /// The PCI vendor number, such as 0x10de.
  std::uint32_t vendor_id = 0;
  /// Why the device cannot be used; empty if it can.
  std::string problem;
  bool has_double = false;
  /// True for integrated GPUs and CPUs.
  bool shares_host_memory = false;
  int compute_units = 0;
  int clock_mhz = 0;
  /// The width of its vector registers.
  int vector_bytes = 0;
  /// NVIDIA's compute capability as one number (90 for 9.0); 0 on other devices.
  int compute_capability = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t max_buffer_bytes = 0;
  std::int64_t local_memory_bytes = 0;
  std::int64_t max_group_size = 0;
  std::vector<std::int64_t> max_item_sizes;
  std::vector<std::string> extensions;
  /// The `cl_device_id`.
  void* handle = nullptr;

  /// The most bytes that one kernel's arguments may take.
  std::int64_t max_argument_bytes = 1024;
  /// Processors that each run whole work-groups: NVIDIA's multiprocessors, AMD's compute units or
  /// pairs of them, Intel's Xe-cores, a CPU's cores. `compute_units` differs among vendors.
  int multiprocessors = 1;
  /// The float multiply-adds that the whole device can start in one cycle.
  int float_lanes = 1;
  /// Whether doubles run at an eighth of the float rate or less, as on consumer cards.
  bool has_slow_double = false;
  /// The family of GPUs that `GPULA_PROFILE` makes it imitate; empty if none.
  std::string profile;
  /// Whether its driver says that it ends long kernels, as NVIDIA's does on a display card.
  bool has_watchdog = false;
  /// Such as "0000:01:00.0"; empty if the driver does not say.
  std::string pci_address;
  /// In hexadecimal; empty if the driver does not say.
  std::string uuid;

  bool available() const { return problem.empty(); }
};

struct Platform {
  int index = 0;
  std::string name;
  std::string vendor;
  std::string version;
  std::vector<std::string> extensions;
  std::vector<const Device*> devices;
  /// True if gpula opened the driver itself because the loader did not list it.
  bool adopted = false;
  /// Why there are no devices; empty otherwise.
  std::string problem;
  /// The `cl_platform_id`.
  void* handle = nullptr;
};

/// In the loader's order, adopted platforms last. Empty with no loader or no driver.
const std::vector<Platform>& platforms();
/// The devices of all platforms, in the platforms' order.
const std::vector<const Device*>& devices();
/// Over all platforms if `platform` is null.
int count_devices(DeviceType type, const Platform* platform = nullptr);

/// The best device that matches an id, some of its fields, or a piece of a name.
const Device& find_device(std::string_view selector);
const Platform& find_platform(std::string_view selector);
/// `first` is the number of the first platform: 1 in R, 0 elsewhere.
const Platform& platform_at(std::int64_t number, int first = 0);
/// The best device of a type, of one platform if given. It is an error if there is none.
const Device& best_device(DeviceType type, const Platform* platform = nullptr);

/// The devices of a default cluster: each usable GPU once, however many drivers list it, or else
/// the current device. Beside GPUs with doubles, those without are left out with a warning.
std::vector<const Device*> cluster_devices();

/// Where new arrays go: this thread's override, the device that was set, `GPULA_DEVICE`, or the
/// best device, in that order.
const Device& current_device();
const Platform& current_platform();
/// One sentence on why `current_device()` is the one in use.
std::string current_device_reason();

void set_device(const Device& device);
/// Sets the platform's best device.
void set_platform(const Platform& platform);
/// Overrides the device on this thread alone (null ends that) and returns the earlier override.
const Device* override_device(const Device* device);

}  // namespace gpula
