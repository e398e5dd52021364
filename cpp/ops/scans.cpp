#include "gpula/scans.hpp"

#include <limits>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/reduction_types.hpp"

namespace gpula {
namespace {

// `lines` is dense and row-major, with the axes (outer, length, inner).
Array scan_lines(const Program& program, const Array& lines) {
  const Device& device = lines.device();
  const std::int64_t length = lines.extent(1);
  const std::int64_t inner = lines.extent(2);
  // Short pieces keep a GPU busy, and the rounding errors of a long sum small.
  const std::int64_t piece_length = device.type == DeviceType::cpu ? 256 : inner == 1 ? 8 : 32;
  const std::int64_t pieces = ceil_div(length, piece_length);
  const std::int64_t items = lines.extent(0) * pieces * inner;
  const auto pass = [&](const Array& out, const Array& totals, bool totals_only) {
    launch_items(device, program, "scan", items,
                 Arguments::of(readable(lines), lines.offset(), writable(out), readable(totals),
                               items, length, inner, piece_length, pieces, cl_int{totals_only}));
    return out;
  };
  const Array out = empty(lines.shape(), lines.dtype(), device);
  if (pieces == 1) return pass(out, lines, false);
  const Array totals = empty({lines.extent(0), pieces, inner}, lines.dtype(), device);
  return pass(out, scan_lines(program, pass(totals, lines, true)), false);
}

// As in R, everything from the first overflow on is NA.
Array r_integer_sums(const Array& array, int axis) {
  const Array wide = scan(Reduction::sum, array, axis, DType::int64, Dialect::r);
  const Array narrow = astype(wide, DType::r_integer);
  const Array lost = elementwise("isnan", {narrow});
  const Array was_na = elementwise("equal", {wide, std::numeric_limits<std::int64_t>::min()});
  if (item(reduce(Reduction::any, elementwise("not_equal", {lost, was_na}))).integer()) {
    warn("integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'");
  }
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
  Program program("ops/scan.cl");
  describe_value_type(program, values.dtype(), dialect);
  program.define(macro_name(reduction), "");
  const std::int64_t outer = element_count({array.shape().begin(), array.shape().begin() + axis});
  return reshape(scan_lines(program, reshape(contiguous(values), {outer, array.extent(axis), -1})),
                 array.shape());
}

}  // namespace gpula
