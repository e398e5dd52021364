#include "gpula/scans.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "array/access.hpp"
#include "base/text.hpp"
#include "discovery/profile.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/group_checks.hpp"
#include "ops/reduction_types.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

#include "ops/scan.shared.cl"

// Room for a Total of kernels/lazy/totals.cl, which the kernel checks.
std::int64_t total_bytes(DType dtype) { return dtype == DType::complex128 ? 48 : 24; }

// How far ahead a waiting group fetches. It must stay well inside the L2 cache.
constexpr std::int64_t kLeadBytes = std::int64_t{4} << 20;

// How often a group looks for another's total. A look takes about half a microsecond.
int scan_patience() {
  static const std::optional<std::string> setting = os::environment("GPULA_GROUP_WAITS");
  return setting ? static_cast<int>(std::clamp(std::strtod(setting->c_str(), nullptr), 0.0, 1e9))
                 : 1 << 15;
}

// `lines` is dense and row-major, with the axes (outer, length, inner).
Array scan_by_items(Program program, const Array& lines, std::int64_t group) {
  const Device& device = lines.device();
  const std::int64_t length = lines.extent(1);
  const std::int64_t inner = lines.extent(2);
  const std::int64_t line_count = lines.extent(0) * inner;
  const Module module(device, program.define("TOTAL_BYTES", total_bytes(lines.dtype())), group);
  // Enough pieces to keep a GPU busy, and none so long that its rounding errors pile up.
  const std::int64_t busy_items = std::int64_t{device.multiprocessors} * 2048;
  const std::int64_t piece_length =
      8 * line_count >= busy_items ? 1024
                                   : std::clamp<std::int64_t>(lines.size() / busy_items, 64, 1024);
  const std::int64_t pieces = ceil_div(length, piece_length);
  const std::int64_t all_pieces = line_count * pieces;
  const bool are_running = pieces > 32;

  Array out = empty(lines.shape(), lines.dtype(), device);
  const auto totals =
      context_of(device).pool().allocate(pieces > 1 ? all_pieces * total_bytes(lines.dtype()) : 0);
  const Kernel kernel = module.kernel("scan");
  const auto pass = [&](bool totals_only) {
    kernel.launch_items(
        all_pieces, 4 * std::min(piece_length, length),
        Arguments::of(readable(lines), lines.offset(), writable(out), totals, length, inner,
                      piece_length, pieces, all_pieces, cl_int{are_running}, cl_int{totals_only}));
  };
  if (pieces > 1) pass(true);
  if (are_running) {
    module.kernel("scan_totals").launch({line_count, 8 * pieces}, Arguments::of(totals, pieces));
  }
  pass(false);
  return out;
}

// `rows` is dense: see kernels/ops/scan_tiles.cl.
Array scan_by_tiles(Program program, const Array& rows, std::int64_t group) {
  const Device& device = rows.device();
  const std::int64_t value_bytes = item_size(rows.dtype());
  const bool warps = device.compute_capability >= 70 && is_real_gpu(device);
  std::int64_t batch = warps && value_bytes <= 4 ? 32 : 16;
  while (group * ((batch + 1) * value_bytes + (warps ? 4 : 52)) > device.local_memory_bytes) {
    batch /= 2;
  }
  const std::int64_t slot_bytes = warps ? 4 * std::max<std::int64_t>(value_bytes, 4) + 16 : 48;
  program.define("WARPS", warps)
      .define("DIRECT_COPIES", warps && device.compute_capability >= 80 && value_bytes >= 4)
      .define("BATCH", batch)
      .define("SLOT_BYTES", slot_bytes);
  const Module module(device, program, group, group);
  const std::int64_t tile = module.group_size() * batch;

  ScanJob job{};
  job.offset = rows.offset();
  job.size = rows.size();
  job.length = rows.extent(1);
  job.pieces = static_cast<int>(ceil_div(job.length, tile));
  job.span = static_cast<int>(tile / job.length * job.length);
  job.tiles =
      static_cast<int>(job.pieces > 1 ? rows.extent(0) * job.pieces : ceil_div(job.size, job.span));
  // Below this, the cache makes a second read cheaper than the launches that guard the waits.
  constexpr std::int64_t kChainedBytes = std::int64_t{64} << 20;
  if (warps && job.pieces > 1 && rows.bytes() > kChainedBytes) {
    job.patience = scan_patience();
    job.lead = static_cast<int>(kLeadBytes / (tile * value_bytes));
  }
  job.levels = 1;
  job.row_slots = job.pieces;
  for (int above = job.pieces / 32; job.pieces > module.group_size() && above > 0; above /= 32) {
    ++job.levels;
    job.row_slots += above;
  }

  Array out = empty(rows.shape(), rows.dtype(), device);
  const Kernel kernel = module.kernel("scan");
  const auto run = [&](cl_int pass, const Array& slots, cl_uint groups) {
    kernel.launch({groups, 3 * std::min(tile, job.size)},
                  Arguments::of(job, readable(rows), writable(out), writable(slots), pass, groups));
  };
  if (job.pieces == 1) {
    run(SCAN_FROM_TREE, out, job.tiles);
    return out;
  }
  const bool waits = job.patience > 0;
  const Shape room{(1 + rows.extent(0) * job.row_slots) * slot_bytes / 8};
  const Array slots =
      waits ? full(room, 0, DType::int64, device) : empty(room, DType::int64, device);
  run(waits ? SCAN_CHAINED : SCAN_TOTALS, slots, job.tiles);
  if (job.levels > 1) {
    module.kernel("complete_tree")
        .launch({rows.extent(0), 4 * job.pieces}, Arguments::of(job, writable(slots)));
  }
  waits ? run(SCAN_IF_GIVEN_UP, slots, std::min(job.tiles, 2 * device.multiprocessors))
        : run(SCAN_FROM_TREE, slots, job.tiles);
  return out;
}

// As in R, everything from the first overflow on is NA.
Array r_integer_sums(const Array& array, int axis) {
  const Array wide = scan(Reduction::sum, array, axis, DType::int64, Dialect::r);
  const Array narrow = astype(wide, DType::r_integer);
  const Array lost = elementwise("isnan", {narrow});
  const Array was_na = elementwise("equal", {wide, std::numeric_limits<std::int64_t>::min()});
  warn_if(reduce(Reduction::any, elementwise("not_equal", {lost, was_na})),
          Warning::cumsum_overflow);
  return elementwise("where",
                     {scan(Reduction::max, lost, axis), Scalar::na(DType::r_integer), narrow});
}

}  // namespace

Array scan(Reduction reduction, const Array& array, int axis, std::optional<DType> dtype,
           Dialect dialect) {
  if (reduction == Reduction::mean || reduction > Reduction::max) {
    throw ValueError("a running result is a sum, prod, min or max");
  }
  axis = checked_axis("cumulative " + lower_case(macro_name(reduction)), axis, array.rank());
  if (reduction == Reduction::sum && is_r_type(array.dtype()) && !dtype) {
    return r_integer_sums(array, axis);
  }
  if (dtype == DType::boolean && reduction <= Reduction::prod) {
    return scan(reduction == Reduction::sum ? Reduction::max : Reduction::min,
                ensure_dtype(array, *dtype), axis);
  }
  if (array.nearest_order() == Order::column_major) {
    const Array transposed = contiguous(transpose(array), Order::row_major);
    return transpose(scan(reduction, transposed, array.rank() - 1 - axis, dtype, dialect));
  }
  const Array values = ensure_dtype(array, accumulator_dtype(reduction, array, dtype, dialect));
  if (values.size() == 0) return copy(values);
  if (const DType wider = running_dtype(reduction, values.dtype()); wider != values.dtype()) {
    return astype(scan(reduction, values, axis, wider, dialect), values.dtype());
  }
  const std::int64_t outer = element_count({array.shape().begin(), array.shape().begin() + axis});
  const Array lines = reshape(contiguous(values), {outer, array.extent(axis), -1});
  const std::int64_t group =
      trusted_group_size(array.device(), kScanCheck, group_size_for(array.device()));
  // A tile needs a team of 32 for each level of its tree.
  const bool by_tiles = group == 256 && lines.extent(2) == 1;
  Program program(by_tiles ? "ops/scan_tiles.cl" : "ops/scan.cl");
  describe_value_type(program, values.dtype(), dialect);
  program.define(macro_name(reduction), "");
  return reshape((by_tiles ? scan_by_tiles : scan_by_items)(program, lines, group), array.shape());
}

}  // namespace gpula
