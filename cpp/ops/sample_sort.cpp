#include "ops/sample_sort.hpp"

#include "array/access.hpp"
#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/sorter.hpp"

namespace gpula {
namespace {

// Testing every bucket against more ranks than this costs more than it saves.
constexpr std::int64_t kMostRanks = 64;

SortJob job_for(DType dtype, const SortRequest& request) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * item_size(dtype) - 1);
  const bool missing_first = request.descending && request.dialect == Dialect::numpy;
  SortJob job{};
  job.floating = is_floating(dtype);
  std::uint64_t flip = kind_of(dtype) == Kind::unsigned_integer ? 0 : sign;
  if (request.descending) flip = ~flip;
  if (job.floating) flip = request.descending ? sign : 0;
  job.flip = static_cast<int64>(flip);
  // A rotation takes the keys of missing values from one end to the other.
  if (job.floating && missing_first) job.rotation = int64{1} << (item_size(dtype) == 8 ? 52 : 23);
  if (is_r_type(dtype)) job.rotation = missing_first ? 1 : request.descending ? 0 : -1;
  job.with_values = request.values;
  return job;
}

// Puts the zeros, or the NaNs, of each sorted row back in the order that they came in.
void restore_order(const Array& rows, const Array& sorted, bool of_nans) {
  const auto is_affected = [&](const Array& x) {
    return of_nans ? elementwise("isnan", {x}) : elementwise("equal", {x, 0});
  };
  for (std::int64_t i = 0; i < rows.extent(0); ++i) {
    const Array row = select(rows, 0, i);
    const Array sorted_row = select(sorted, 0, i);
    const Array start = reduce(Reduction::argmax, is_affected(sorted_row));
    const Array in_order = masked_select(row, 0, is_affected(row));
    assign(slice(sorted_row, 0, item(start).integer(), in_order.size()), in_order);
  }
}

Sorted room_for(const Array& array, const SortRequest& request) {
  Sorted room;
  if (request.values) room.values = empty(array.shape(), array.dtype(), array.device());
  if (request.positions) room.positions = empty(array.shape(), DType::int64, array.device());
  return room;
}

template <typename Change>
Sorted with_each(Sorted sorted, Change change) {
  if (sorted.values) sorted.values = change(*sorted.values);
  if (sorted.positions) sorted.positions = change(*sorted.positions);
  return sorted;
}

Sorted sorted_in_parts(const Array& rows, SortRequest request) {
  request.values = true;
  request.leading = std::nullopt;
  request.ranks = std::nullopt;
  SortJob job = job_for(rows.dtype(), request);
  job.length = rows.extent(1);
  const std::int64_t middle = job.length / 2;
  Program program("ops/sort_merge.cl");
  program.define("KEY_BITS", 8 * item_size(rows.dtype())).define("INDEXED", 1);
  const Kernel merge = Module(rows.device(), program).kernel("merge_parts");
  Sorted out = room_for(rows, request);
  for (std::int64_t i = 0; i < rows.extent(0); ++i) {
    const Array row = select(rows, 0, i);
    const Sorted parts = room_for(row, request);
    for (const auto& [start, count] :
         {std::pair{int64{0}, middle}, {middle, job.length - middle}}) {
      const Sorted part = sample_sort(slice(row, 0, start, count), 0, request);
      assign(slice(*parts.values, 0, start, count), *part.values);
      if (part.positions) assign(slice(*parts.positions, 0, start, count), *part.positions);
    }
    job.offset = i * job.length;
    merge.launch_items(
        job.length, 128,
        Arguments::of(job, middle, readable(*parts.values),
                      readable(parts.positions.value_or(*parts.values)), writable(*out.values),
                      writable(out.positions.value_or(*out.values)), cl_int{request.positions}));
  }
  return out;
}

// `lines` is dense, with the axes (outer, length, inner).
Sorted sorted_lines(const Array& lines, const SortRequest& request) {
  const std::int64_t length = lines.extent(1);
  const std::int64_t inner = lines.extent(2);
  const bool suits_columns = Sorter::takes_columns(lines, length, request.positions) &&
                             (inner >= 32 || lines.extent(0) == 1);
  const auto swapped = [](const Array& x) { return swap_axes(x, 1, 2); };
  if (inner > 1 && !suits_columns) {
    const Array rows = reshape(contiguous(swapped(lines)), {-1, length, 1});
    return with_each(sorted_lines(rows, request), [&](const Array& x) {
      return swapped(reshape(x, {lines.extent(0), inner, length}));
    });
  }
  if (length > request.longest_line) {
    return with_each(sorted_in_parts(select(lines, 2, 0), request),
                     [](const Array& x) { return expand_axis(x, 2); });
  }

  SortJob job = job_for(lines.dtype(), request);
  job.lines = lines.extent(0) * inner;
  job.length = length;
  job.offset = lines.offset();
  job.numbered = item_size(lines.dtype()) == 8 || length <= 1 << 23;
  job.leading = request.leading.value_or(length);
  if (request.ranks && request.ranks->extent(1) > kMostRanks) {
    job.leading = length;
  } else if (request.ranks) {
    job.rank_count = request.ranks->extent(1);
    job.rank_stride = request.ranks->extent(0) > 1 ? job.rank_count : 0;
  }

  Sorted out = room_for(lines, request);
  const auto words = writable(request.positions ? *out.positions : *out.values);
  const auto values = request.values ? writable(*out.values) : words;
  const std::optional<Array> tables =
      Sorter(lines, length, request).sort(job, inner > 1 ? inner : 0, words, values);
  if (job.floating && !job.numbered && !request.positions && !request.leading) {
    const std::vector<double> reordered = fetch(slice(tables.value(), 0, 0, 2));
    for (const bool of_nans : {false, true}) {
      if (reordered[of_nans] == 0) continue;
      restore_order(select(lines, 2, 0), select(*out.values, 2, 0), of_nans);
    }
  }
  return out;
}

}  // namespace

Sorted sample_sort(const Array& array, int axis, const SortRequest& request) {
  if (array.size() == 0) return room_for(array, request);
  if (item_size(array.dtype()) < 4) {
    Sorted sorted = sample_sort(astype(array, DType::int32), axis, request);
    if (sorted.values) sorted.values = astype(*sorted.values, array.dtype());
    return sorted;
  }
  if (request.ranks &&
      (request.ranks->offset() != 0 || !request.ranks->is_contiguous(Order::row_major))) {
    SortRequest dense = request;
    dense.ranks = copy(*request.ranks, Order::row_major);
    return sample_sort(array, axis, dense);
  }
  // With more axes, a transpose would change the order of the lines that `ranks` goes by.
  if (!array.is_contiguous(Order::row_major) && array.is_contiguous(Order::column_major) &&
      (array.rank() == 2 || !request.ranks)) {
    return with_each(sample_sort(transpose(array), array.rank() - 1 - axis, request),
                     [](const Array& x) { return transpose(x); });
  }
  const std::int64_t outer = element_count({array.shape().begin(), array.shape().begin() + axis});
  const Array lines = reshape(contiguous(array), {outer, array.extent(axis), -1});
  return with_each(sorted_lines(lines, request),
                   [&](const Array& x) { return reshape(x, array.shape()); });
}

}  // namespace gpula
