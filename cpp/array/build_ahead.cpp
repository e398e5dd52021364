#include "array/build_ahead.hpp"

#include <mutex>
#include <unordered_set>

#include "array/storage.hpp"
#include "base/checksum.hpp"
#include "device/rehearsal.hpp"
#include "device/toolchain.hpp"
#include "discovery/stand_in.hpp"

namespace gpula {

namespace {

thread_local bool is_covered = false;

// Near shapes mostly need the same programs, so an extent counts by its size and its parity.
std::uint64_t kind_of_call(const char* name, std::initializer_list<const Array*> arrays) {
  std::uint64_t hash = fnv1a(name);
  const auto mix = [&](std::uint64_t value) { hash = (hash ^ value) * 0x100000001b3; };
  for (const Array* array : arrays) {
    mix(reinterpret_cast<std::uintptr_t>(&array->device()));
    mix(static_cast<std::uint64_t>(array->dtype()));
    for (int axis = 0; axis < array->rank(); ++axis) {
      std::uint64_t bits = 0;
      while (array->extent(axis) >> bits > 0) ++bits;
      mix(4 * bits + 2 * (array->extent(axis) % 2) + (array->stride(axis) == 1));
    }
  }
  return hash;
}

bool is_new_kind(std::uint64_t kind) {
  static std::mutex mutex;
  static auto& seen = *new std::unordered_set<std::uint64_t>;
  const std::lock_guard lock(mutex);
  return seen.insert(kind).second;
}

}  // namespace

bool BuildAhead::enter(const char* name, std::initializer_list<const Array*> arrays) {
  const Device& device = (*arrays.begin())->device();
  if (device.type != DeviceType::gpu || is_covered || is_stand_in(device)) return false;
  return is_new_kind(kind_of_call(name, arrays)) && toolchain_of(device);
}

void BuildAhead::rehearse(std::initializer_list<const Array*> arrays,
                          const std::function<void(const std::vector<Array>&)>& routine) {
  const Device& device = (*arrays.begin())->device();
  const auto programs = programs_needed_by(device, [&](const Device& stand_in) {
    std::vector<Array> like;
    for (const Array* array : arrays) {
      // Some routines do less where two operands share their memory.
      const bool is_shared = !like.empty() && array->storage() == (*arrays.begin())->storage();
      like.emplace_back(
          is_shared ? like[0].storage() : Storage::allocate(stand_in, array->storage()->bytes()),
          array->dtype(), array->shape(), array->strides(), array->offset());
    }
    routine(like);
  });
  // Zeros may have taken another path than the data will, so while the cache is cold, the routines
  // that this one calls are rehearsed too.
  covers_inner_routines_ = is_covered = build_side_by_side(device, programs) == 0;
}

BuildAhead::~BuildAhead() {
  if (covers_inner_routines_) is_covered = false;
}

}  // namespace gpula
