#include <limits>

#include "array/access.hpp"
#include "array/storage.hpp"
#include "base/text.hpp"
#include "gpula/histograms.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/addresses.hpp"
#include "ops/group_checks.hpp"
#include "ops/reduction_types.hpp"
#include "ops/sample_sort.hpp"
#include "ops/tallies.hpp"

namespace gpula {

namespace {

// A dense vector of int32 or int64.
Array as_group_numbers(const Array& groups) {
  const DType dtype = groups.dtype();
  const bool is_narrow = item_size(dtype) <= 4 && dtype != DType::uint32;
  return contiguous(ensure_dtype(groups, is_narrow ? DType::int32 : DType::int64));
}

// See kernels/ops/exact_sums.cl.
Array fixed_point_sums(const Array& matrix, const Array& groups, std::int64_t group_count,
                       Dialect dialect) {
  const Device& device = matrix.device();
  const std::int64_t columns = matrix.extent(1);
  const std::int64_t slots = tally_slots(device, 16);
  Program program("ops/exact_sums.cl");
  describe_value_type(program, matrix.dtype(), dialect);
  program.define("BITS", item_size(matrix.dtype()) == 8 ? "ulong" : "uint")
      .define("BIN", kernel_type(groups.dtype()))
      .define("SLOTS", slots);
  const Module module(device, program,
                      trusted_group_size(device, kTallyCheck, group_size_for(device)));
  const TallyJob job = tally_job(device, module, slots, matrix.extent(0), columns, group_count);
  Array sums = empty({group_count, columns}, matrix.dtype(), device, Order::column_major);
  // Two limbs for each sum, and then an exponent of half that size for each.
  const Array cells = full({2 * sums.size() + ceil_div(sums.size(), 2)}, 0, DType::int64, device);
  for (cl_int exponents_only = is_floating(matrix.dtype()); exponents_only >= 0; --exponents_only) {
    const cl_int paired = is_floating(matrix.dtype()) && !exponents_only &&
                          module.group_size() > 1 && group_count > 2 * slots;
    module.kernel("add_terms")
        .launch({job.groups * columns, 8 * job.span},
                Arguments::of(job, readable(groups), groups.offset(), readable(matrix),
                              matrix.offset(), matrix.stride(0), matrix.stride(1), writable(cells),
                              sums.size(), exponents_only, paired));
  }
  module.kernel("round_sums")
      .launch_items(sums.size(), 8, Arguments::of(readable(cells), sums.size(), writable(sums)));
  return sums;
}

// Folds row i into the row `groups[i]` of the dense memory behind `out`: see
// kernels/ops/group_sums.cl.
void fold_by_sorting(Reduction reduction, Array matrix, const Array& groups, const Array& out,
                     std::int64_t group_count, Dialect dialect) {
  constexpr std::int64_t kChunk = 64;
  const Device& device = matrix.device();
  const std::int64_t columns = matrix.extent(1);
  Program program("ops/group_sums.cl");
  describe_value_type(program, matrix.dtype(), dialect);
  program.define(macro_name(reduction), "")
      .define("BIN", kernel_type(groups.dtype()))
      .define("CHUNK", kChunk);
  const Kernel kernel = Module(device, program).kernel("fold_groups");
  Sorted sorted = sample_sort(groups, 0, {false, Dialect::numpy, true, true});
  for (bool is_done = false; !is_done;) {
    const std::int64_t rows = matrix.extent(0);
    const std::int64_t chunks = ceil_div(rows, kChunk);
    const Array left_groups = empty({2 * chunks}, groups.dtype(), device);
    const Array left_totals = empty({2 * chunks, columns}, matrix.dtype(), device);
    Work work(ceil_div(chunks * columns, kernel.group_size()), 4 * kChunk * kernel.group_size());
    work.interruptible = Interruptible::no;
    kernel.launch(
        work,
        Arguments::of(readable(*sorted.values), readable(sorted.positions.value_or(groups)),
                      cl_int{sorted.positions.has_value()}, rows, columns, readable(matrix),
                      matrix.offset(), matrix.stride(0), matrix.stride(1), writable(left_groups),
                      writable(left_totals), writable(out), group_count));
    sorted = {left_groups, std::nullopt};
    matrix = left_totals;
    is_done = chunks <= 1;
  }
}

// `value`, broadcast to `shape` and converted.
Array spread_value(const Operand& value, const Shape& shape, const Array& target) {
  const auto* array = std::get_if<Array>(&value);
  if (array) require_same_device("scatter", target, *array);
  // A copy of the target's own memory, which is about to change.
  const bool is_ready =
      array && array->dtype() == target.dtype() && array->storage() != target.storage();
  if (is_ready) return broadcast_to(*array, shape);
  const Array converted = empty(array ? array->shape() : Shape{}, target.dtype(), target.device());
  assign(converted, value);
  return broadcast_to(converted, shape);
}

// Makes a sum for every element of the target, which pays unless few are indexed.
void add_dense_sums(const Array& target, const Array& groups, const Array& values,
                    std::int64_t group_count) {
  const Array matrix = reshape(values, {groups.size(), target.size() / group_count});
  const Array sums = astype(
      reshape(sum_by_group(matrix, reshape(groups, {groups.size()}), group_count), target.shape()),
      target.dtype());
  // Adding nothing would turn -0 into 0.
  assign(target, elementwise("where", {elementwise("equal", {sums, 0}), target,
                                       elementwise("add", {target, sums})}));
}

}  // namespace

Array sum_by_group(const Array& matrix, const Array& groups, std::int64_t group_count,
                   Dialect dialect) {
  require_same_device("sum by group", matrix, groups);
  if (matrix.rank() != 2 || groups.shape() != Shape{matrix.extent(0)}) {
    throw ValueError(text("sum by group: a matrix of shape ", describe(matrix.shape()),
                          " needs one group for each row, not ", describe(groups.shape())));
  }
  const DType dtype = is_floating(matrix.dtype()) ? matrix.dtype() : DType::int64;
  const Shape shape{group_count, matrix.extent(1)};
  if (matrix.size() == 0 || group_count <= 0) return full(shape, 0, dtype, matrix.device());
  const Array values = ensure_dtype(matrix, dtype);
  const Array numbers = as_group_numbers(groups);
  // Sorting the groups is cheap beside reading whole rows, and serves whatever fixed point cannot.
  const bool has_wide_rows = shape[1] > 4 && values.nearest_order() == Order::row_major;
  const bool suits_fixed_point =
      (kind_of(dtype) == Kind::real || (dtype == DType::int64 && dialect == Dialect::numpy)) &&
      matrix.extent(0) <= std::numeric_limits<int>::max();
  if (suits_fixed_point && !has_wide_rows) {
    return fixed_point_sums(values, numbers, group_count, dialect);
  }
  Array sums = full(shape, 0, dtype, matrix.device());
  fold_by_sorting(Reduction::sum, values, numbers, sums, group_count, dialect);
  return dialect == Dialect::r ? contiguous(sums, Order::column_major) : sums;
}

void scatter_reduce(Reduction reduction, const Array& target, int first_axis,
                    const std::vector<Array>& indices, const Operand& value, OutOfRange policy) {
  const bool compares = reduction == Reduction::min || reduction == Reduction::max;
  if (reduction == Reduction::mean || reduction > Reduction::max) {
    throw ValueError("a scatter combines by sum, prod, min or max");
  }
  if (compares && kind_of(target.dtype()) == Kind::complex) {
    throw TypeError("a scatter by min or max needs real numbers, not complex ones");
  }
  require_distinct_elements("scatter", target);
  const Array addresses = indexed_addresses(target, first_axis, indices, policy);
  const Array values = spread_value(value, addresses.shape(), target);
  if (addresses.size() == 0 || target.size() == 0) return;
  if (reduction == Reduction::sum && first_axis == 0 && target.size() <= 8 * addresses.size()) {
    const Shape indexed(target.shape().begin(),
                        target.shape().begin() + static_cast<int>(indices.size()));
    const Array numbered = reshape(iota(element_count(indexed), target.device()), indexed);
    const OutOfRange checked = policy == OutOfRange::raise ? OutOfRange::impossible : policy;
    return add_dense_sums(target, indexed_addresses(numbered, 0, indices, checked), values,
                          numbered.size());
  }
  if (target.dtype() == DType::boolean && !compares) {
    reduction = reduction == Reduction::sum ? Reduction::max : Reduction::min;
  }
  const std::int64_t elements = target.storage()->bytes() / item_size(target.dtype());
  const DType narrowest = elements >> 31 ? DType::int64 : DType::int32;
  fold_by_sorting(reduction, reshape(values, {values.size(), 1}),
                  reshape(astype(addresses, narrowest), {values.size()}), target, elements,
                  Dialect::numpy);
}

}  // namespace gpula
