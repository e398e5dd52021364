#include "lazy/map.hpp"

#include <algorithm>

#include "array/access.hpp"

namespace gpula {
namespace {

/// One of the two map kernels, built for a fused value.
class MapKernel {
 public:
  MapKernel(const Fusion& fusion, const std::vector<LoopAxis>& axes, bool flat)
      : fusion_(fusion),
        axes_(axes),
        batch_(fusion.device().type == DeviceType::cpu ? 4096 : 4),
        kernel_(build(flat)) {}

  std::int64_t group() const { return kernel_.group_size(); }
  /// Elements to a work-group.
  std::int64_t tile() const { return group() * batch_; }

  void launch(std::int64_t tiles, Arguments arguments, Interruptible interruptible) const {
    fusion_.add_arguments(arguments, axes_);
    Work work(tiles, tile() * fusion_.operations());
    work.interruptible = interruptible;
    kernel_.launch(work, arguments);
    fusion_.launched();
  }

 private:
  Kernel build(bool flat) const {
    Program program(flat ? "lazy/map_flat.cl" : "lazy/map_strided.cl");
    program.define("BATCH", batch_);
    fusion_.define_in(program, axes_, flat);
    return Module(fusion_.device(), program, group_size_for(fusion_.device())).kernel("map");
  }

  const Fusion& fusion_;
  const std::vector<LoopAxis>& axes_;
  std::int64_t batch_;
  Kernel kernel_;
};

// The output's strides come last, and its fastest axis first.
std::vector<LoopAxis> map_axes(const Fusion& fusion, const Shape& shape, const Strides& strides) {
  std::vector<LoopAxis> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    axes.push_back(fusion.loop_axis(static_cast<int>(axis), shape[axis]));
    axes.back().strides.push_back(strides[axis]);
  }
  std::sort(axes.begin(), axes.end(), [](const LoopAxis& a, const LoopAxis& b) {
    return std::abs(a.strides.back()) < std::abs(b.strides.back());
  });
  axes = merged_axes(axes);
  if (axes.empty()) axes.push_back({1, Strides(fusion.leaves().size() + 1, 1)});
  return axes;
}

bool is_flat(const std::vector<LoopAxis>& axes) {
  const Strides& strides = axes[0].strides;
  return axes.size() == 1 && std::all_of(strides.begin(), strides.end(), [](std::int64_t stride) {
           return stride == 0 || stride == 1;
         });
}

// An axis along which some operand runs faster than along axis 0, or 0 if there is none.
std::size_t crossing_axis(const Fusion& fusion, const std::vector<LoopAxis>& axes) {
  for (std::size_t leaf = 0; leaf < fusion.leaves().size(); ++leaf) {
    for (std::size_t axis = 1; axis < axes.size() && fusion.leaves()[leaf].buffer; ++axis) {
      const std::int64_t stride = std::abs(axes[axis].strides[leaf]);
      if (stride != 0 && stride < std::abs(axes[0].strides[leaf])) return axis;
    }
  }
  return 0;
}

void run_strided(const Fusion& fusion, std::vector<LoopAxis> axes,
                 const std::shared_ptr<Buffer>& out, std::int64_t offset,
                 Interruptible interruptible) {
  const std::size_t crossing = crossing_axis(fusion, axes);
  while (axes.size() < 3) axes.push_back({1, Strides(axes[0].strides.size(), 0)});
  const MapKernel map(fusion, axes, false);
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
  std::int32_t width_bits = 0;
  while (std::int64_t{1} << width_bits < std::min({axes[0].extent, widest, preferred}))
    ++width_bits;

  const std::int64_t across = ceil_div(axes[0].extent, std::int64_t{1} << width_bits);
  const std::int64_t down = ceil_div(axes[1].extent, area >> width_bits);
  std::int64_t tiles = across * down;
  for (std::size_t axis = 2; axis < axes.size(); ++axis) tiles *= axes[axis].extent;

  Arguments arguments = Arguments::of(out);
  add_layout(arguments, offset, axes, fusion.leaves().size());
  add_extents(arguments, axes);
  arguments.add(width_bits).add(static_cast<cl_uint>(across)).add(static_cast<cl_uint>(down));
  map.launch(tiles, std::move(arguments), interruptible);
}

}  // namespace

void run_map(const Fusion& fusion, const Shape& shape, const std::shared_ptr<Buffer>& out,
             std::int64_t offset, const Strides& strides, Interruptible interruptible) {
  if (element_count(shape) == 0) return;
  const std::vector<LoopAxis> axes = map_axes(fusion, shape, strides);
  if (!is_flat(axes)) return run_strided(fusion, axes, out, offset, interruptible);
  const MapKernel map(fusion, axes, true);
  map.launch(ceil_div(axes[0].extent, map.tile()), Arguments::of(out, offset, axes[0].extent),
             interruptible);
}

}  // namespace gpula
