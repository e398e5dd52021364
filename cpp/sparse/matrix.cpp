// Making sparse matrices, and what they keep.

#include <algorithm>
#include <functional>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/kernel.hpp"
#include "gpula/sorting.hpp"
#include "sparse/entries.hpp"

namespace gpula {
namespace {

// Kernels read from the start of a buffer. Computing now frees what a pending result holds.
Array at_buffer_start(const Array& vector) {
  Array whole = vector.offset() == 0 ? contiguous(vector) : copy(vector);
  readable(whole);
  return whole;
}

void require_in_range(const char* what, HostIndices indices, std::int64_t extent) {
  const std::int64_t base = host().language == Dialect::r ? 1 : 0;
  for (std::int64_t at = 0; at < indices.size; ++at) {
    if (indices.data[at] >= 0 && indices.data[at] < extent) continue;
    throw ValueError(text("sparse matrix: entry ", at + base, " has the ", what, " index ",
                          indices.data[at] + base, ", but there are ", extent, " ", what,
                          "s, counted from ", base));
  }
}

void require_one_each(const char* what, HostIndices indices, const Array& values) {
  if (values.rank() == 1 && indices.size == values.size()) return;
  throw ValueError(text("sparse matrix: there are ", indices.size, " ", what,
                        " indices, but values of shape ", describe(values.shape())));
}

SparseMatrix from_keys(const Shape& shape, const std::vector<std::int64_t>& keys,
                       const Array& values) {
  const Array sent =
      upload(keys.data(), values.shape(), DType::int64, Order::row_major, values.device());
  return compressed(shape, merged({sent, values}, host().language));
}

// How many of the ascending columns lie before each column of `a`, and before its end.
Array column_starts(const SparseMatrix& a, const Array& sorted) {
  return search_sorted(sorted, astype(iota(a.extent(1) + 1, a.device()), DType::int32));
}

SparseMatrix transposed_at_once(const SparseMatrix& a) {
  const Array order = argsort(a.columns(), 0);
  return {{a.extent(1), a.extent(0)},
          astype(column_starts(a, take(a.columns(), order)), DType::int32),
          astype(take(rows_of_entries(a), order), DType::int32),
          take(a.values(), order)};
}

SparseMatrix transposed_by_portions(const SparseMatrix& a) {
  std::optional<SparseMatrix> whole;
  const Array starts = full({a.extent(1) + 1}, 0, DType::int32, a.device());
  for_each_portion(a, [&](const SparseMatrix& portion) {
    if (portion.entries() == a.entries()) {
      whole = transposed_at_once(a);
    } else {
      assign(starts, plus(starts, column_starts(a, sort(portion.columns(), 0))));
    }
  });
  if (whole) return *whole;

  const Array columns = empty({a.entries()}, DType::int32, a.device());
  const Array values = empty({a.entries()}, a.dtype(), a.device());
  const Array next = copy(all_but_last(starts));
  for_each_portion(a, [&](const SparseMatrix& portion) {
    const SparseMatrix part = transposed_at_once(portion);
    const Array places = plus(take(minus(next, all_but_last(part.starts())), rows_of_entries(part)),
                              iota(part.entries(), a.device()));
    Module(a.device(), Program("sparse/placement.cl").define("T", kernel_type(a.dtype())))
        .kernel("place_entries")
        .launch_items(part.entries(), 8,
                      Arguments::of(readable(at_buffer_start(places)), part.entries(),
                                    readable(part.columns()), readable(part.values()),
                                    writable(columns), writable(values)));
    assign(next, plus(next, row_lengths(part)));
  });
  return {{a.extent(1), a.extent(0)}, starts, columns, values};
}

}  // namespace

struct SparseMatrix::Derived {
  std::shared_ptr<const SparseMatrix> transposed;
  std::shared_ptr<const Array> tile_rows;

  // No lock is held while making, which can run the host's collector.
  template <typename Value, typename Make>
  static Value kept(std::shared_ptr<const Value>& place, Make make) {
    std::shared_ptr<const Value> value = std::atomic_load(&place);
    if (!value) std::atomic_store(&place, value = std::make_shared<const Value>(make()));
    return *value;
  }
};

SparseMatrix::SparseMatrix(Shape shape, const Array& starts, const Array& columns,
                           const Array& values)
    : shape_(std::move(shape)),
      starts_(at_buffer_start(starts)),
      columns_(at_buffer_start(columns)),
      values_(at_buffer_start(values)),
      derived_(std::make_shared<Derived>()) {}

SparseMatrix SparseMatrix::from_entries(const Shape& shape, HostIndices rows, HostIndices columns,
                                        const Array& values) {
  require_indexable(shape, values.size());
  require_one_each("row", rows, values);
  require_one_each("column", columns, values);
  require_in_range("row", rows, shape[0]);
  require_in_range("column", columns, shape[1]);
  std::vector<std::int64_t> keys(rows.size);
  for (std::int64_t at = 0; at < rows.size; ++at) {
    keys[at] = rows.data[at] * shape[1] + columns.data[at];
  }
  return from_keys(shape, keys, values);
}

SparseMatrix SparseMatrix::from_rows(const Shape& shape, HostIndices starts, HostIndices columns,
                                     const Array& values) {
  require_indexable(shape, values.size());
  require_one_each("column", columns, values);
  const std::int64_t* start = starts.data;
  if (starts.size != shape[0] + 1 || start[0] != 0 || start[shape[0]] != columns.size ||
      !std::is_sorted(start, start + starts.size)) {
    throw ValueError(text("sparse matrix: the pointers must be ", shape[0] + 1,
                          " numbers that rise from 0 to the count of entries, ", columns.size));
  }
  require_in_range("column", columns, shape[1]);

  bool ascending = true;
  for (std::int64_t row = 0; row < shape[0] && ascending; ++row) {
    const std::int64_t* end = columns.data + start[row + 1];
    ascending = std::adjacent_find(columns.data + start[row], end, std::greater_equal()) == end;
  }
  if (ascending) {
    const auto narrowed = [&](HostIndices indices) {
      return send_indices(std::vector<cl_int>(indices.data, indices.data + indices.size),
                          values.device());
    };
    return {shape, narrowed(starts), narrowed(columns), values};
  }
  std::vector<std::int64_t> keys(columns.data, columns.data + columns.size);
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    for (std::int64_t at = start[row]; at < start[row + 1]; ++at) keys[at] += row * shape[1];
  }
  return from_keys(shape, keys, values);
}

SparseMatrix SparseMatrix::from_dense(const Array& matrix) {
  require_indexable(matrix.shape(), 0);
  const Array flat = reshape(matrix, {matrix.size()});
  const Array keys = flat_nonzero(flat);
  return compressed(matrix.shape(), {keys, take(flat, keys)});
}

SparseMatrix SparseMatrix::with_values(const Array& values) const {
  require_same_device("sparse matrix", values_, values);
  require_one_each("column", {nullptr, entries()}, values);
  SparseMatrix result(shape_, starts_, columns_, values);
  result.derived_->tile_rows = std::atomic_load(&derived_->tile_rows);
  return result;
}

SparseMatrix SparseMatrix::transposed() const {
  return Derived::kept(derived_->transposed, [&] { return transposed_by_portions(*this); });
}

Array SparseMatrix::tile_rows() const {
  return Derived::kept(derived_->tile_rows, [&] {
    const Array work_so_far = plus(starts_, iota(extent(0) + 1, device()));
    const Array bounds =
        times(iota(ceil_div(extent(0) + entries(), kMergeTile) + 1, device()), kMergeTile);
    return at_buffer_start(
        astype(search_sorted(all_but_first(work_so_far), bounds, true), DType::int32));
  });
}

SparseMatrix to_device(const SparseMatrix& a, const Device& device) {
  if (&a.device() == &device) return a;
  return {a.shape(), to_device(a.starts(), device), to_device(a.columns(), device),
          to_device(a.values(), device)};
}

}  // namespace gpula
