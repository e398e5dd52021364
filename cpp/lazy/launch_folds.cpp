#include <algorithm>

#include "array/access.hpp"
#include "lazy/launch.hpp"
#include "lazy/pass_text.hpp"

namespace gpula {
namespace {

#include "lazy/sharing.shared.cl"

// A Room of kernels/lazy/lanes.cl.
constexpr std::int64_t kRoomBytes = 16;
// The most elements of a line that a lane keeps in registers.
constexpr std::int64_t kMostKept = 16;
constexpr std::int64_t kBatchOfOneItem = 32;

/// The kernel of a pass with folds, and its one or two launches.
class FoldLaunch {
 public:
  explicit FoldLaunch(const Pass& pass)
      : pass_(pass),
        lines_(*pass.lines),
        sweeps_(pass.sweeps()),
        division_(*pass.device, lines_, lines_.group) {
    add_axes(pass.reduced);
    reduced_rank_ = static_cast<std::int64_t>(axes_.size());
    add_axes(pass.kept);
    for (const Step& step : pass.steps) {
      if (step.kind != Step::Kind::fold) continue;
      ++folds_;
      // The kernel checks that its states fit.
      const bool is_wide = step.operand_dtype == DType::complex128;
      rooms_ = std::max<std::int64_t>(rooms_, is_wide ? 4 : step.fold == Fold::variance ? 3 : 2);
    }
  }

  void run(Interruptible interruptible) {
    const std::int64_t each_lane = ceil_div(lines_.length, std::int64_t{1} << division_.lane_bits);
    const bool keeps = lines_.group > 1 && sweeps_ > 1 && each_lane <= kMostKept;
    Kernel kernel = built(keeps, keeps ? ceil_div(each_lane, division_.batch) : 1);
    if (kernel.group_size() != lines_.group) {
      kernel = built(false, 1);
      division_ = Division(*pass_.device, lines_, kernel.group_size(), sweeps_ > 1);
    }
    const std::int64_t group = kernel.group_size();
    const std::int64_t parts = division_.parts;
    if (parts > 1) {
      partials_ = context_of(*pass_.device)
                      .pool()
                      .allocate(folds_ * lines_.count * parts * rooms_ * kRoomBytes);
    }
    Sharing sharing{lines_.count,
                    lines_.length,
                    division_.part_length,
                    static_cast<int>(parts),
                    static_cast<int>(parts > 1 ? division_.groups_per_part : 0),
                    division_.lane_bits,
                    lines_.along_memory,
                    0,
                    0};
    const std::int64_t elements = std::min(lines_.length, division_.part_length) *
                                  std::min(lines_.count, group >> division_.lane_bits);
    // A CPU uses one element of each cache line that it reads across memory.
    const std::int64_t each = pass_.operations() * (group == 1 && !lines_.along_memory ? 3 : 1);
    Work work(division_.groups_per_part * parts, elements * each * sweeps_);
    work.interruptible = interruptible;
    kernel.launch(work, arguments(sharing));
    if (parts == 1) return;

    sharing.lane_bits = bits_to_cover(parts / 2, group);
    sharing.lanes_are_adjacent = sharing.merges = 1;
    const std::int64_t width = group >> sharing.lane_bits;
    Work merging(ceil_div(lines_.count, width), parts * width * folds_);
    sharing.groups_per_part = static_cast<int>(merging.groups);
    merging.interruptible = interruptible;
    merging.continues = true;
    kernel.launch(merging, arguments(sharing));
  }

 private:
  void add_axes(const Axes& axes) {
    std::vector<LoopAxis> loops;
    for (const int axis : axes) loops.push_back(pass_.loop_axis(axis));
    loops = merged_axes(std::move(loops));
    if (loops.empty()) loops.push_back({1, Strides(pass_.leaves.size() + pass_.outputs.size(), 0)});
    for (LoopAxis& loop : loops) axes_.push_back(std::move(loop));
  }

  Kernel built(bool keeps, std::int64_t chunks) const {
    // A GPU would otherwise spend more on addresses than on the sum.
    std::uint64_t unit_strides = 0;
    for (std::size_t i = 0; i < axes_[0].strides.size() && lines_.group > 1; ++i) {
      if (axes_[0].strides[i] == 1) unit_strides |= std::uint64_t{1} << i;
    }
    const std::int64_t chunk = lines_.group == 1 ? kBatchOfOneItem : division_.batch;
    std::string key = pass_.form();
    append_bytes(key, unit_strides, keeps, chunk, chunks, lines_.group, reduced_rank_,
                 axes_.size());
    return remembered_kernel(*pass_.device, std::move(key), [&] {
      Program program("lazy/fold.cl");
      program.define("REDUCED_RANK", reduced_rank_)
          .define("WARPS", has_warps(*pass_.device))
          .define("CHUNK", chunk)
          .define("BATCH", chunk * chunks)
          .define("ROOMS_TO_A_STATE", rooms_);
      define_sweeps(program, pass_, axes_, keeps, unit_strides);
      return Module(*pass_.device, program, lines_.group).kernel("fold");
    });
  }

  Arguments arguments(const Sharing& sharing) const {
    // Without parts, any buffer serves.
    Arguments all = Arguments::of(partials_ ? partials_ : pass_.outputs.back().buffer);
    add_extents(all, axes_);
    pass_.add_arguments(all.add(sharing), axes_);
    return all;
  }

  const Pass& pass_;
  const Lines& lines_;
  int sweeps_;
  Division division_;
  std::vector<LoopAxis> axes_;
  std::int64_t reduced_rank_ = 0;
  std::int64_t folds_ = 0;
  std::int64_t rooms_ = 0;
  std::shared_ptr<Buffer> partials_;
};

}  // namespace

void launch_folds(const Pass& pass, Interruptible interruptible) {
  FoldLaunch(pass).run(interruptible);
}

}  // namespace gpula
