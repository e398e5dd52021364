#include <algorithm>

#include "array/access.hpp"
#include "lazy/launch.hpp"
#include "lazy/pass_text.hpp"

namespace gpula {
namespace {

// Past this many operations an element hides the wait for its own loads, and a batch of several
// would only multiply the time of the build.
constexpr std::int64_t kMostBatchedOperations = 300;

/// One of the two map kernels, built for a pass.
class MapKernel {
 public:
  MapKernel(const Pass& pass, const std::vector<LoopAxis>& axes, bool flat)
      : pass_(pass),
        axes_(axes),
        operations_(pass.operations()),
        batch_(pass.device->type == DeviceType::cpu   ? 4096
               : operations_ > kMostBatchedOperations ? 1
                                                      : 4),
        kernel_(remembered_kernel(*pass.device, key(flat), [this, flat] { return build(flat); })) {}

  std::int64_t group() const { return kernel_.group_size(); }
  /// Elements to a work-group.
  std::int64_t tile() const { return group() * batch_; }

  void launch(std::int64_t tiles, Arguments& arguments, Interruptible interruptible) const {
    pass_.add_arguments(arguments, axes_);
    Work work(tiles, tile() * operations_);
    work.interruptible = interruptible;
    kernel_.launch(work, arguments);
  }

 private:
  std::string key(bool flat) const {
    std::string bytes = pass_.form();
    for (std::size_t i = 0; flat && i < axes_[0].strides.size(); ++i)
      bytes += stride_pattern(axes_, i);
    bytes += static_cast<char>(axes_.size());
    bytes += static_cast<char>(batch_);
    return bytes;
  }

  Kernel build(bool flat) const {
    Program program(flat ? "lazy/map_flat.cl" : "lazy/map_strided.cl");
    program.define("BATCH", batch_);
    define_element(program, pass_, axes_, flat);
    return Module(*pass_.device, program, group_size_for(*pass_.device)).kernel("map");
  }

  const Pass& pass_;
  const std::vector<LoopAxis>& axes_;
  std::int64_t operations_;
  std::int64_t batch_;
  Kernel kernel_;
};

// The last output's fastest axis comes first.
std::vector<LoopAxis> map_axes(const Pass& pass) {
  std::vector<LoopAxis> axes;
  axes.reserve(std::max(pass.rank, 1));
  for (int axis = 0; axis < pass.rank; ++axis) axes.push_back(pass.loop_axis(axis));
  std::sort(axes.begin(), axes.end(), [](const LoopAxis& a, const LoopAxis& b) {
    return std::abs(a.strides.back()) < std::abs(b.strides.back());
  });
  axes = merged_axes(std::move(axes));
  if (axes.empty()) axes.push_back({1, Strides(pass.leaves.size() + pass.outputs.size(), 1)});
  return axes;
}

// An axis along which some operand runs faster than along axis 0, or 0 if there is none.
std::size_t crossing_axis(const Pass& pass, const std::vector<LoopAxis>& axes) {
  for (std::size_t leaf = 0; leaf < pass.leaves.size(); ++leaf) {
    for (std::size_t axis = 1; axis < axes.size() && pass.leaves[leaf].buffer; ++axis) {
      const std::int64_t stride = std::abs(axes[axis].strides[leaf]);
      if (stride != 0 && stride < std::abs(axes[0].strides[leaf])) return axis;
    }
  }
  return 0;
}

void run_strided(const Pass& pass, std::vector<LoopAxis> axes, Interruptible interruptible) {
  const std::size_t crossing = crossing_axis(pass, axes);
  while (axes.size() < 3) axes.push_back({1, Strides(axes[0].strides.size(), 0)});
  const MapKernel map(pass, axes, false);
  const std::int64_t area = map.tile();
  if (crossing > 0) std::swap(axes[1], axes[crossing]);
  // Short first axes would leave most of each tile idle.
  if (axes[0].extent * axes[1].extent < area / 4) {
    std::iter_swap(axes.begin() + 1, std::max_element(axes.begin() + 1, axes.end(),
                                                      [](const LoopAxis& a, const LoopAxis& b) {
                                                        return a.extent < b.extent;
                                                      }));
  }
  const std::int64_t widest = map.group() == 1 ? area : map.group();
  const std::int64_t preferred =
      crossing > 0 ? std::max<std::int64_t>(16, area / axes[1].extent) : area;
  const std::int32_t width_bits = bits_to_cover(axes[0].extent, std::min(widest, preferred));

  const std::int64_t across = ceil_div(axes[0].extent, std::int64_t{1} << width_bits);
  const std::int64_t down = ceil_div(axes[1].extent, area >> width_bits);
  std::int64_t tiles = across * down;
  for (std::size_t axis = 2; axis < axes.size(); ++axis) tiles *= axes[axis].extent;

  Arguments arguments;
  add_extents(arguments, axes);
  arguments.add(width_bits).add(static_cast<cl_uint>(across)).add(static_cast<cl_uint>(down));
  map.launch(tiles, arguments, interruptible);
}

bool suits_flat_kernel(const Pass& pass, const std::vector<LoopAxis>& axes, std::int64_t count) {
  if (pass.device->type != DeviceType::cpu) {
    return axes.size() == 1 || (count <= INT32_MAX && crossing_axis(pass, axes) == 0);
  }
  // A CPU finds the next index by counting, in the other kernel.
  const Strides& strides = axes[0].strides;
  const auto is_simple = [](std::int64_t stride) { return stride == 0 || stride == 1; };
  return axes.size() == 1 && std::all_of(strides.begin(), strides.end(), is_simple);
}

// The Dividers of kernels/lazy/map_flat.cl.
void add_dividers(Arguments& arguments, const std::vector<LoopAxis>& axes) {
  std::array<std::array<cl_uint, 3>, kMaxRank> dividers;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t divisor = axes[i].extent;
    const std::int32_t shift = bits_to_cover(divisor, divisor);
    const std::int64_t multiplier = (((std::int64_t{1} << shift) - divisor) << 32) / divisor + 1;
    dividers[i] = {static_cast<cl_uint>(divisor), static_cast<cl_uint>(multiplier),
                   static_cast<cl_uint>(shift)};
  }
  arguments.add_bytes(dividers.data(), axes.size() * sizeof dividers[0]);
}

}  // namespace

void launch_map(const Pass& pass, Interruptible interruptible) {
  const std::vector<LoopAxis> axes = map_axes(pass);
  std::int64_t count = 1;
  for (const LoopAxis& axis : axes) count *= axis.extent;
  if (!suits_flat_kernel(pass, axes, count)) return run_strided(pass, axes, interruptible);
  const MapKernel map(pass, axes, true);
  Arguments arguments = Arguments::of(count);
  if (axes.size() > 1) add_dividers(arguments, axes);
  map.launch(ceil_div(count, map.tile()), arguments, interruptible);
}

void launch(const Pass& pass, Interruptible interruptible) {
  pass.lines ? launch_folds(pass, interruptible) : launch_map(pass, interruptible);
  pass.launched();
}

}  // namespace gpula
