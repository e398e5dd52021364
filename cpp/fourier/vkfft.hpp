#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// VkFFT as a writer of kernels: it never reaches the driver, and its launches are taken down for
/// gpula to make. It is slow to compile, so this header includes none of gpula's.
namespace gpula {

/// Whether this build found VkFFT 1.3.4.
bool has_vkfft();

struct VkfftRequest {
  // As in `LineTransform`.
  bool is_forward;
  bool is_real;
  bool divides;
  bool is_double;
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;

  // As in `Device`.
  std::uint32_t vendor_id;
  std::int64_t local_memory_bytes;
  std::int64_t max_group_size;
  std::array<std::int64_t, 3> max_item_sizes;
  bool has_slow_double;
};

/// Buffers have numbers: these two, and then those that VkFFT asks for.
inline constexpr std::size_t kVkfftInput = 0;
inline constexpr std::size_t kVkfftOutput = 1;

struct VkfftLaunch {
  std::string source;
  std::string kernel;
  std::array<std::int64_t, 3> groups;
  std::array<std::int64_t, 3> group_size;
  /// The kernel's arguments. It writes the second alone.
  std::vector<std::size_t> buffers;
  /// The bytes of a last argument, if any.
  std::string constants;
};

/// What VkFFT needs of a device while it plans, to fill its tables.
class VkfftWorkshop {
 public:
  virtual ~VkfftWorkshop() = default;
  /// Adds the buffer with the next number.
  virtual void add_buffer(std::int64_t bytes) = 0;
  virtual void release(std::size_t buffer) = 0;
  virtual void write(std::size_t buffer, const void* data, std::int64_t bytes) = 0;
  virtual void read(std::size_t buffer, void* data, std::int64_t bytes) = 0;
  virtual void run(const VkfftLaunch& launch) = 0;
};

struct VkfftPlan {
  /// Empty if VkFFT cannot do this transform.
  std::vector<VkfftLaunch> launches;
  /// The buffer whose contents need not last from one transform to the next.
  std::optional<std::size_t> scratch;
};

/// The buffers that the launches read are left unreleased.
VkfftPlan plan_with_vkfft(const VkfftRequest& request, VkfftWorkshop& workshop);

}  // namespace gpula
