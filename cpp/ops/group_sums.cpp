#include <algorithm>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"
#include "gpula/sorting.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"

namespace gpula {

Array sum_by_group(const Array& matrix, const Array& groups, std::int64_t group_count,
                   Dialect dialect) {
  require_same_device("sum by group", matrix, groups);
  if (matrix.rank() != 2 || groups.shape() != Shape{matrix.extent(0)}) {
    throw ValueError(text("sum by group: a matrix of shape ", describe(matrix.shape()),
                          " needs one group for each row, not ", describe(groups.shape())));
  }
  const Device& device = matrix.device();
  const Array values =
      ensure_dtype(matrix, is_floating(matrix.dtype()) ? matrix.dtype() : DType::int64);
  const Array order = argsort(groups, 0);
  const Array ends = search_sorted(look_up(copy(groups), order, 0, Order::row_major),
                                   iota(group_count, device), true);
  const std::int64_t pieces = std::clamp<std::int64_t>(
      matrix.extent(0) / std::max<std::int64_t>(group_count, 1) / 64, 1, 1024);
  const Array sums =
      empty({pieces, group_count, matrix.extent(1)}, values.dtype(), device, Order::column_major);
  Program program("ops/group_sums.cl");
  describe_value_type(program, values.dtype(), dialect);
  Module(device, program)
      .kernel("sum_groups")
      .launch_items(sums.size(),
                    4 * ceil_div(matrix.extent(0), std::max<std::int64_t>(group_count, 1) * pieces),
                    Arguments::of(readable(values), values.offset(), values.stride(0),
                                  values.stride(1), readable(order), readable(ends), group_count,
                                  pieces, sums.size(), writable(sums)));
  return reduce(Reduction::sum, sums, {Axes{0}, false, false, sums.dtype(), dialect});
}

}  // namespace gpula
