#include "gpula/sorting.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/addresses.hpp"
#include "ops/sample_sort.hpp"

namespace gpula {
namespace {

// Stable, so that keys sorted from the least significant on end in their joint order.
Array sorted_again(const Array& key, const std::optional<Array>& positions, int axis,
                   const SortRequest& request) {
  if (!positions) return *sample_sort(key, axis, request).positions;
  const Array order = *sample_sort(pick_along_axis(key, *positions, axis), axis, request).positions;
  return pick_along_axis(*positions, order, axis);
}

Array joint_order(const std::vector<Array>& keys, int axis, bool descending, Dialect dialect) {
  const SortRequest request{descending, dialect, false, true};
  std::optional<Array> positions;
  for (const Array& key : keys) {
    if (kind_of(key.dtype()) != Kind::complex) {
      positions = sorted_again(key, positions, axis, request);
      continue;
    }
    // Complex numbers go by which parts are missing, then by real parts, then by imaginary ones.
    const Array real = complex_part(key, 0);
    const Array imaginary = complex_part(key, 1);
    const Array is_missing = elementwise("isnan", {key});
    if (dialect == Dialect::r) {
      for (const Array& part : {imaginary, real}) {
        const Array part_or_na = elementwise("where", {is_missing, Scalar::na(part.dtype()), part});
        positions = sorted_again(part_or_na, positions, axis, request);
      }
      continue;
    }
    const Array kind =
        elementwise("where", {elementwise("isnan", {real}), 2, astype(is_missing, real.dtype())});
    for (const Array& part : {imaginary, real, kind}) {
      positions = sorted_again(part, positions, axis, request);
    }
  }
  return *positions;
}

}  // namespace

Array sort(const Array& array, int axis, bool descending, Dialect dialect) {
  axis = checked_axis("sort", axis, array.rank());
  if (kind_of(array.dtype()) == Kind::complex) {
    return pick_along_axis(array, argsort(array, axis, descending, dialect), axis);
  }
  return *sample_sort(array, axis, {descending, dialect}).values;
}

Array argsort(const Array& array, int axis, bool descending, Dialect dialect) {
  Array order =
      joint_order({array}, checked_axis("argsort", axis, array.rank()), descending, dialect);
  promise_bounds(order, 0, array.extent(axis) - 1);
  return order;
}

Array lexsort(const std::vector<Array>& keys, int axis) {
  if (keys.empty()) throw TypeError("lexsort needs at least one key");
  for (const Array& key : keys) {
    require_same_device("lexsort", keys[0], key);
    if (key.shape() == keys[0].shape()) continue;
    throw ValueError(text("lexsort: all keys need to be the same shape, but two are ",
                          describe(keys[0].shape()), " and ", describe(key.shape())));
  }
  axis = checked_axis("lexsort", axis, keys[0].rank());
  Array order = joint_order(keys, axis, false, Dialect::numpy);
  promise_bounds(order, 0, keys[0].extent(axis) - 1);
  return order;
}

Array search_sorted(const Array& sorted, const Array& values, bool after_equals) {
  require_same_device("searchsorted", sorted, values);
  DType dtype = default_dtype(promote(sorted.dtype(), values.dtype()), sorted.device());
  // The kernel compares bytes, and a true one may be any but zero.
  if (dtype == DType::boolean) dtype = DType::uint8;
  if (sorted.rank() != 1 || kind_of(dtype) == Kind::complex) {
    throw ValueError(text("searchsorted needs a real vector to search, not ", host_name_of(dtype),
                          " of shape ", describe(sorted.shape())));
  }
  const Array table = contiguous(ensure_dtype(sorted, dtype));
  const Array sought = contiguous(ensure_dtype(values, dtype));
  Array places = empty(values.shape(), DType::int64, values.device());
  const Module module(values.device(), Program("ops/search.cl").define("T", kernel_type(dtype)));
  module.kernel("search").launch_items(
      values.size(), 4 * (std::ilogb(table.size() + 1) + 1),
      Arguments::of(readable(table), table.offset(), table.size(), readable(sought),
                    sought.offset(), values.size(), cl_int{after_equals}, writable(places)));
  promise_bounds(places, 0, table.size());
  return places;
}

}  // namespace gpula
