#include "ozaki/blocks.hpp"

#include <algorithm>

#include "array/access.hpp"

namespace gpula::ozaki {
namespace {

// Enough for blocks of 8192 x 8192 x 8192, beyond which conversions cost little.
constexpr std::int64_t kMostWorkspaceBytes = std::int64_t{4} << 30;
constexpr std::int64_t kSliceBytes = std::int64_t{16} * kSliceChunks;

// wgmma's stages hold two slices.
std::int64_t even(std::int64_t slices) { return ceil_div(slices, 2) * 2; }

std::int64_t workspace_budget(const Device& device) {
  const Pool::Usage usage = context_of(device).pool().usage();
  return std::min({kMostWorkspaceBytes, device.memory_bytes / 8, device.max_buffer_bytes,
                   (usage.limit - usage.in_use) / 2});
}

}  // namespace

Target target_of(const Job& job) {
  const Array& c = job.c;
  return {c.offset(),
          c.stride(1),
          static_cast<int>(c.extent(0)),
          static_cast<int>(c.extent(1)),
          0,
          0,
          static_cast<int>(ceil_div(c.extent(0), kTileSide)),
          static_cast<int>(ceil_div(c.extent(1), kTileSide)),
          1,
          job.symmetric,
          job.symmetric && job.mirrored};
}

Blocks::Blocks(const Unit& unit, const Job& job, const Operands& operands, Planes planes)
    : unit_(unit),
      job_(job),
      operands_(operands),
      planes_(planes),
      whole_{ceil_div(job.c.extent(0), kPanelLines), ceil_div(job.c.extent(1), kPanelLines),
             even(ceil_div(job.a.extent(1), kSliceDepth))},
      size_(fitting_size()),
      moduli_(as_bytes(ozaki::moduli(planes.count), job.c.device())) {
  for (const std::int64_t bytes : bytes_for(size_)) {
    workspace_.push_back(empty({bytes}, DType::uint8, job.c.device()));
  }
}

std::array<std::int64_t, 3> Blocks::bytes_for(const Size& size) const {
  const std::int64_t panel = planes_.count * size.slices * kSliceBytes;
  const std::int64_t per_sum = planes_.kind == Planes::residues ? planes_.count : 4;
  const bool shares_planes = job_.symmetric && size.m == whole_.m;
  return {size.m * panel, shares_planes ? 0 : size.n * panel,
          size.m * size.n * size.parts * kPanelLines * kPanelLines * per_sum};
}

Blocks::Size Blocks::fitting_size() const {
  const Device& device = job_.c.device();
  const std::int64_t budget = workspace_budget(device);
  const auto fits = [&](const Size& size) {
    const auto [a, b, sums] = bytes_for(size);
    return a + b + sums <= budget;
  };
  Size size = whole_;
  while (!fits(size) && (size.m > 1 || size.n > 1 || size.slices > 2)) {
    if (size.slices > std::max<std::int64_t>({2, size.m, size.n})) {
      size.slices = even(size.slices / 2);
    } else if (job_.symmetric) {
      size.m = size.n = ceil_div(size.m, 2);
    } else {
      std::int64_t& longer = size.m > size.n ? size.m : size.n;
      longer = ceil_div(longer, 2);
    }
  }
  // Few tiles fill the device only if their depth is cut too.
  const std::int64_t groups = planes_.count * ceil_div(size.m * kPanelLines, unit_.tile_m) *
                              ceil_div(size.n * kPanelLines, unit_.tile_n);
  size.parts = std::max<std::int64_t>(
      1, std::min(std::int64_t{2} * device.multiprocessors / groups, size.slices / 16));
  while (size.parts > 1 && !fits(size)) size.parts /= 2;
  return size;
}

void Blocks::pack(const Side& side, const Array& planes, std::int64_t first_panel, int panels,
                  std::int64_t first_slice, int slices) const {
  const Device& device = planes.device();
  const int count = planes_.kind == Planes::magnitudes ? 0 : planes_.count;
  Module(device, program_for("ozaki/pack.cl", device, side.values.dtype()))
      .kernel("pack")
      .launch_items(
          std::int64_t{panels} * slices * 2 * kSliceChunks, 8 + count,
          Arguments::of(readable(side.values), side.operand, readable(side.lines),
                        readable(operands_.shifts), static_cast<int>(first_panel * kPanelLines),
                        static_cast<int>(first_slice * kSliceDepth), panels, slices,
                        readable(moduli_), count, writable(planes)));
}

void Blocks::run(const std::function<void(const Target&, const Array& sums)>& consume) const {
  const Array& a = workspace_[0];
  const Array& sums = workspace_[2];
  for (std::int64_t top = 0; top < whole_.m; top += size_.m) {
    for (std::int64_t left = 0; left < (job_.symmetric ? top + 1 : whole_.n); left += size_.n) {
      const bool is_diagonal = job_.symmetric && left == top;
      const Array& b = is_diagonal ? a : workspace_[1];
      PlaneProduct product{};
      product.panels_m = static_cast<int>(std::min(size_.m, whole_.m - top));
      product.panels_n = static_cast<int>(std::min(size_.n, whole_.n - left));
      product.part_slices = static_cast<int>(even(ceil_div(size_.slices, size_.parts)));
      product.lower_only = is_diagonal;
      product.reduces = planes_.kind == Planes::residues;
      // A short last block of depth has parts with no slices, which add nothing.
      product.parts = static_cast<int>(ceil_div(size_.slices, product.part_slices));
      for (std::int64_t first = 0; first < whole_.slices; first += size_.slices) {
        product.slices = static_cast<int>(std::min(size_.slices, whole_.slices - first));
        product.accumulates = first > 0;
        if (left == 0 || size_.slices < whole_.slices) {
          pack(operands_.a, a, top, product.panels_m, first, product.slices);
        }
        if (!is_diagonal) pack(operands_.b, b, left, product.panels_n, first, product.slices);
        multiply_planes(unit_, a, b, sums, moduli_, planes_.count, product);
      }
      Target target = target_of(job_);
      target.first_row = static_cast<int>(top * kPanelLines);
      target.first_column = static_cast<int>(left * kPanelLines);
      target.tiles_down = 2 * product.panels_m;
      target.tiles_across = 2 * product.panels_n;
      target.parts = product.parts;
      consume(target, sums);
    }
  }
}

}  // namespace gpula::ozaki
