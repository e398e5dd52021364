#include "gpula/reductions.hpp"

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/fusion.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/group_checks.hpp"
#include "ops/reduction_types.hpp"

namespace gpula {
namespace {

// Room for a State of kernels/ops/reduce.cl, which checks that.
std::int64_t state_bytes(DType dtype) { return dtype == DType::complex128 ? 64 : 32; }

bool is_extreme(Reduction reduction) {
  return reduction >= Reduction::min && reduction <= Reduction::argmax;
}

bool gives_position(Reduction reduction) {
  return reduction == Reduction::argmin || reduction == Reduction::argmax;
}

std::int32_t bits_to_cover(std::int64_t count, std::int64_t at_most) {
  std::int32_t bits = 0;
  while (std::int64_t{1} << bits < std::min(count, at_most)) ++bits;
  return bits;
}

// How fast the slowest operand moves along an axis, for finding the order of memory.
std::int64_t pace_of(const LoopAxis& axis) {
  std::int64_t pace = 0;
  for (const std::int64_t stride : axis.strides) pace = std::max(pace, std::abs(stride));
  return pace;
}

// The loads that an item has in flight.
constexpr std::int64_t kBatch = 8;

// About two full waves, where a multiprocessor has the registers for five groups.
std::int64_t parts_to_fill(const Device& device, std::int64_t groups_per_part) {
  const std::int64_t multiprocessors = device.multiprocessors;
  return groups_per_part == 1 ? 10 * multiprocessors
                              : ceil_div(8 * multiprocessors, groups_per_part);
}

/// How a reduction's elements are shared among work-items: see kernels/ops/reduce.cl.
struct Division {
  std::int32_t lane_bits = 0;
  std::int64_t groups_per_part = 0;
  std::int64_t parts = 1;
  std::int64_t part_length = 0;

  Division(const Device& device, std::int64_t group, std::int64_t results, std::int64_t length,
           bool along_memory) {
    if (along_memory) {
      // A few elements to a lane at least, but enough lanes to read whole cache lines.
      lane_bits =
          bits_to_cover(std::max(length / 16, std::min<std::int64_t>(length / 8, 8)), group);
    } else {
      const std::int64_t width = length < 64 ? group : std::min<std::int64_t>(group, 64);
      lane_bits = bits_to_cover(group, group) - bits_to_cover(results, width);
    }
    const std::int64_t step = kBatch << lane_bits;
    groups_per_part = ceil_div(results, group >> lane_bits);
    // On a CPU, short parts keep the lines that neighbouring results share in the cache.
    constexpr std::int64_t kMostShortParts = 1 << 19;
    const std::int64_t wanted = group == 1 && !along_memory
                                    ? std::min(ceil_div(length, 256), kMostShortParts / results)
                                    : parts_to_fill(device, groups_per_part);
    const std::int64_t shortest = group == 1 ? 256 : 2 * step;
    // Launches can be cut only between groups, so none may have much to do.
    constexpr std::int64_t kMostInGroup = 1 << 20;
    const std::int64_t longest = kMostInGroup / std::min(results, group >> lane_bits);
    const std::int64_t even = ceil_div(length, std::max<std::int64_t>(wanted, 1));
    part_length = ceil_div(std::clamp(even, shortest, longest), step) * step;
    parts = std::max<std::int64_t>(1, ceil_div(length, part_length));
  }
};

Program reduction_program(Reduction reduction, const Array& values, DType output, Dialect dialect) {
  Program program("ops/reduce.cl");
  describe_value_type(program, running_dtype(reduction, values.dtype()), dialect);
  const char* of_nothing = dialect == Dialect::r && is_r_type(output) ? "NA_int"
                           : !is_floating(output)                     ? "0"
                           : dialect == Dialect::numpy                ? "NAN"
                           : reduction == Reduction::min              ? "INFINITY"
                                                                      : "-INFINITY";
  program.define(macro_name(reduction), "")
      .define("OUTPUT", kernel_type(output))
      .define("OF_NOTHING", of_nothing)
      .define("STATE_BYTES", state_bytes(values.dtype()));
  return program;
}

// `out` is dense over the kept axes, with the first of them running fastest.
void run_reduction(Reduction reduction, const Array& values, const Axes& reduced, const Axes& kept,
                   const Array& out, const ReduceOptions& options) {
  const Device& device = values.device();
  const std::int64_t wanted_group =
      trusted_group_size(device, kReductionCheck, group_size_for(device));
  const std::lock_guard lock(graph_of(device).mutex);
  const Fusion fusion(values);
  const auto loop_over = [&](const Axes& axes, bool any_order) {
    std::vector<LoopAxis> loops;
    for (const int axis : axes) loops.push_back(fusion.loop_axis(axis, values.extent(axis)));
    if (any_order) {
      std::stable_sort(loops.begin(), loops.end(), [](const LoopAxis& a, const LoopAxis& b) {
        return pace_of(a) < pace_of(b);
      });
    }
    loops = merged_axes(loops);
    if (loops.empty()) loops.push_back({1, Strides(fusion.leaves().size(), 0)});
    return loops;
  };
  std::vector<LoopAxis> axes = loop_over(reduced, !gives_position(reduction));
  const auto reduced_rank = static_cast<std::int64_t>(axes.size());
  for (LoopAxis& axis : loop_over(kept, false)) axes.push_back(std::move(axis));

  const std::int64_t results = out.size();
  const std::int64_t length = values.size() / results;
  const bool along_memory = results == 1 || pace_of(axes[0]) <= pace_of(axes[reduced_rank]);
  Program program = reduction_program(reduction, values, out.dtype(), options.dialect);
  program.define("REDUCED_RANK", reduced_rank).define("BATCH", kBatch);
  fusion.define_in(program, axes);
  const Module module(device, program, wanted_group);
  const std::int64_t group = module.group_size();
  const Division division(device, group, results, length, along_memory);
  const auto parts = static_cast<cl_uint>(division.parts);

  const std::shared_ptr<Buffer> partials =
      parts > 1 ? context_of(device).pool().allocate(results * parts * state_bytes(values.dtype()))
                : writable(out);
  Arguments arguments = Arguments::of(writable(out), partials);
  add_extents(arguments, axes);
  arguments.add(results).add(length).add(division.part_length).add(parts);
  arguments.add(static_cast<cl_uint>(division.groups_per_part)).add(division.lane_bits);
  arguments.add(cl_int{along_memory}).add(cl_int{options.skip_missing});
  fusion.add_arguments(arguments, axes);
  const std::int64_t elements =
      std::min(length, division.part_length) * std::min(results, group >> division.lane_bits);
  // A CPU uses one element of each cache line that it reads across memory.
  const std::int64_t each = fusion.operations() * (group == 1 && !along_memory ? 3 : 1);
  module.kernel("reduce").launch({division.groups_per_part * parts, elements * each}, arguments);
  fusion.launched();
  if (parts == 1) return;
  const std::int32_t lane_bits = bits_to_cover(parts / 2, group);
  module.kernel("merge_parts")
      .launch({ceil_div(results, group >> lane_bits), parts * (group >> lane_bits)},
              Arguments::of(writable(out), partials, results, parts, lane_bits));
}

Axes axes_to_reduce(std::string_view name, const Array& array, const ReduceOptions& options) {
  Axes axes(array.rank());
  std::iota(axes.begin(), axes.end(), 0);
  if (options.axes) axes = checked_axes(name, *options.axes, array.rank());
  std::sort(axes.rbegin(), axes.rend());
  return axes;
}

}  // namespace

const char* macro_name(Reduction reduction) {
  constexpr std::array kNames{"SUM",    "MEAN",   "PROD", "MIN", "MAX",
                              "ARGMIN", "ARGMAX", "ANY",  "ALL"};
  return kNames[static_cast<int>(reduction)];
}

DType running_dtype(Reduction reduction, DType accumulator) {
  const bool wraps = reduction == Reduction::sum || reduction == Reduction::prod;
  return wraps && item_size(accumulator) == 1 ? DType::int32 : accumulator;
}

DType accumulator_dtype(Reduction reduction, const Array& array, std::optional<DType> asked,
                        Dialect dialect) {
  const DType dtype = array.dtype();
  if (reduction >= Reduction::any) return dialect == Dialect::r ? DType::r_logical : DType::boolean;
  if (is_extreme(reduction)) {
    if (kind_of(dtype) != Kind::complex)
      return dtype == DType::r_logical ? DType::r_integer : dtype;
    throw TypeError(text(lower_case(macro_name(reduction)),
                         ": complex numbers have no order. Take their moduli or real parts."));
  }
  if (asked) return *asked;
  if (is_floating(dtype)) return dtype;
  if (reduction == Reduction::mean || dialect == Dialect::r) {
    return default_dtype(DType::float64, array.device());
  }
  return kind_of(dtype) == Kind::unsigned_integer ? DType::uint64 : DType::int64;
}

Array reduce(Reduction reduction, const Array& array, const ReduceOptions& options) {
  const std::string name = lower_case(macro_name(reduction));
  const Axes reduced = axes_to_reduce(name, array, options);
  const DType dtype = accumulator_dtype(reduction, array, options.dtype, options.dialect);
  if (dtype == DType::boolean && reduction < Reduction::min) {
    ReduceOptions plain = options;
    plain.dtype.reset();
    return reduce(reduction == Reduction::prod ? Reduction::all : Reduction::any, array, plain);
  }

  Axes kept;
  Shape shape = array.shape();
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (std::count(reduced.begin(), reduced.end(), axis) == 0) kept.push_back(axis);
  }
  for (const int axis : reduced) {
    if (shape[axis] == 0 && is_extreme(reduction) && options.dialect == Dialect::numpy) {
      throw ValueError(text(name, " of a zero-size axis has no value; the array has shape ",
                            describe(array.shape())));
    }
    shape[axis] = 1;
  }
  const Order order = array.nearest_order();
  if (order == Order::row_major) std::reverse(kept.begin(), kept.end());
  Array out = empty(shape, gives_position(reduction) ? DType::int64 : dtype, array.device(), order);
  if (out.size() > 0)
    run_reduction(reduction, ensure_dtype(array, dtype), reduced, kept, out, options);
  if (!options.keep_axes) {
    for (const int axis : reduced) out = select(out, axis, 0);
  }
  return out;
}

Array variance(const Array& array, double correction, const ReduceOptions& options) {
  const Dialect dialect = options.dialect;
  ReduceOptions centring = options;
  centring.keep_axes = true;
  Array deviations =
      elementwise("subtract", {array, reduce(Reduction::mean, array, centring)}, dialect);
  if (kind_of(deviations.dtype()) == Kind::complex) {
    deviations = elementwise("abs", {deviations}, dialect);
  }
  Array squares = elementwise("square", {deviations}, dialect);
  ReduceOptions summing{options.axes, options.keep_axes, false, std::nullopt, dialect};
  if (options.skip_missing) {
    // Only what was missing at first is skipped: the NaN that an infinite value makes must stay.
    const Array missing = elementwise("isnan", {array}, dialect);
    const Array sum =
        reduce(Reduction::sum, elementwise("where", {missing, 0, squares}, dialect), summing);
    summing.dtype = sum.dtype();
    const Array count =
        reduce(Reduction::sum, elementwise("logical_not", {missing}, dialect), summing);
    const Array divisor = elementwise("subtract", {count, correction}, dialect);
    return elementwise("divide", {sum, elementwise("maximum", {divisor, 0}, dialect)}, dialect);
  }
  double count = 1;
  for (const int axis : axes_to_reduce("var", array, options)) {
    count *= static_cast<double>(array.extent(axis));
  }
  return elementwise("divide",
                     {reduce(Reduction::sum, squares, summing), std::max(count - correction, 0.0)},
                     dialect);
}

}  // namespace gpula
