#include "gpula/scans.hpp"

#include <algorithm>
#include <limits>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/group_checks.hpp"
#include "ops/reduction_types.hpp"

namespace gpula {
namespace {

// Room for a Total of kernels/ops/totals.cl, which the kernel checks.
std::int64_t total_bytes(DType dtype) { return dtype == DType::complex128 ? 48 : 24; }

// `lines` is dense and row-major, with the axes (outer, length, inner).
Array scan_lines(Program program, const Array& lines) {
  constexpr std::int64_t kBatch = 8;
  const Device& device = lines.device();
  const std::int64_t length = lines.extent(1);
  const std::int64_t inner = lines.extent(2);
  const std::int64_t wanted = trusted_group_size(device, kScanCheck, group_size_for(device));
  const bool by_tiles = wanted > 1 && inner == 1 && length >= 2 * wanted;
  program.define("TILES", by_tiles).define("TOTAL_BYTES", total_bytes(lines.dtype()));
  const Module module(device, program, wanted);
  // Enough pieces to keep a GPU busy, and none so long that its rounding errors pile up.
  const std::int64_t busy_items = std::int64_t{device.multiprocessors} * 2048;
  const std::int64_t piece_length =
      by_tiles ? module.group_size() * kBatch
               : std::clamp<std::int64_t>(lines.size() / busy_items, 64, 1024);
  const std::int64_t pieces = ceil_div(length, piece_length);
  const std::int64_t line_count = lines.extent(0) * inner;
  const std::int64_t all_pieces = line_count * pieces;

  Array out = empty(lines.shape(), lines.dtype(), device);
  const auto totals =
      context_of(device).pool().allocate(pieces > 1 ? all_pieces * total_bytes(lines.dtype()) : 0);
  const Kernel kernel = module.kernel("scan");
  const auto pass = [&](bool totals_only) {
    const Arguments arguments =
        Arguments::of(readable(lines), lines.offset(), writable(out), totals, length, inner,
                      piece_length, pieces, all_pieces, cl_int{totals_only});
    const std::int64_t operations = 4 * std::min(piece_length, length);
    by_tiles ? kernel.launch({all_pieces, operations}, arguments)
             : kernel.launch_items(all_pieces, operations, arguments);
  };
  if (pieces > 1) {
    pass(true);
    module.kernel("scan_totals").launch({line_count, 8 * pieces}, Arguments::of(totals, pieces));
  }
  pass(false);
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
  Program program("ops/scan.cl");
  describe_value_type(program, values.dtype(), dialect);
  program.define(macro_name(reduction), "");
  const std::int64_t outer = element_count({array.shape().begin(), array.shape().begin() + axis});
  return reshape(scan_lines(program, reshape(contiguous(values), {outer, array.extent(axis), -1})),
                 array.shape());
}

}  // namespace gpula
