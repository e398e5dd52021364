#include "gpula/ranking.hpp"

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/addresses.hpp"
#include "ops/sample_sort.hpp"

namespace gpula {
namespace {

// The rule of kernels/ops/ties.cl that follows those of `Ties`.
constexpr cl_int kFirstEqual = static_cast<cl_int>(Ties::last) + 1;

// Along the last axis.
Array resolved_ties(const Array& array, cl_int rule, DType dtype, Dialect dialect) {
  Array out = empty(array.shape(), dtype, array.device());
  if (array.size() == 0) return out;
  const int axis = array.rank() - 1;
  Sorted sorted;
  if (kind_of(array.dtype()) == Kind::complex) {
    sorted.positions = argsort(array, axis, false, dialect);
    sorted.values = pick_along_axis(array, *sorted.positions, axis);
  } else {
    // A true boolean may be any byte but zero.
    const Array values = item_size(array.dtype()) < 4 ? astype(array, DType::int32) : array;
    sorted = sample_sort(contiguous(values), axis, {false, dialect, true, true});
  }
  Program program("ops/ties.cl");
  describe_value_type(program, sorted.values->dtype(), dialect);
  Module(array.device(), program.define("OUT", kernel_type(dtype)))
      .kernel("resolve_ties")
      .launch_items(array.size(), 64,
                    Arguments::of(readable(contiguous(*sorted.values)),
                                  readable(contiguous(*sorted.positions)), array.extent(axis),
                                  array.size(), rule, writable(out)));
  return out;
}

// Integers that are equal just where `match` takes real values for equal.
Array identities(const Array& array) {
  if (is_r_type(array.dtype())) return reinterpret(array, DType::int32);
  if (!is_floating(array.dtype())) return array;
  const Array bits =
      reinterpret(array, item_size(array.dtype()) == 8 ? DType::int64 : DType::int32);
  // No number has the bits of -1 or -2.
  const Array of_missing =
      elementwise("subtract", {astype(elementwise("r_is_nan", {array}), bits.dtype()), 2});
  return elementwise("where", {elementwise("isnan", {array}), of_missing,
                               elementwise("where", {elementwise("equal", {array, 0}), 0, bits})});
}

// The same for each element of a matrix. As in R, a complex number is NA if either part is.
Array identities_of_rows(const Array& rows) {
  if (kind_of(rows.dtype()) != Kind::complex) return identities(rows);
  const Array real = identities(complex_part(rows, 0));
  const Array imaginary = identities(complex_part(rows, 1));
  const Array is_na = elementwise(
      "logical_or", {elementwise("equal", {real, -2}), elementwise("equal", {imaginary, -2})});
  return concatenate(
      {elementwise("where", {is_na, -2, real}), elementwise("where", {is_na, -2, imaginary})}, 1);
}

Array scrambled(const Array& bits, std::int64_t multiplier) {
  const Array folded =
      elementwise("bitwise_xor", {bits, elementwise("bitwise_right_shift", {bits, 31})});
  return elementwise("multiply", {folded, multiplier});
}

Array hashes_of_rows(const Array& rows, std::int64_t seed) {
  constexpr std::array<std::int64_t, 3> kOdd{0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9,
                                             0x14D049BB133111EB};
  const Array columns = elementwise("add", {iota(rows.extent(1), rows.device()), seed});
  const Array salts =
      scrambled(astype(elementwise("multiply", {columns, kOdd[0]}), DType::uint64), kOdd[1]);
  readable(salts);
  Array bits = elementwise("add", {astype(rows, DType::uint64), salts});
  for (const std::int64_t multiplier : kOdd) bits = scrambled(bits, multiplier);
  return reinterpret(reduce(Reduction::sum, bits, {Axes{1}, false, false, std::nullopt}),
                     DType::int64);
}

}  // namespace

Array ranks(const Array& array, int axis, Ties ties, Dialect dialect) {
  axis = checked_axis("rank", axis, array.rank());
  const DType dtype = ties == Ties::average ? widest_real(array.device()) : DType::int64;
  return move_axis(
      resolved_ties(move_axis(array, axis, -1), static_cast<cl_int>(ties), dtype, dialect), -1,
      axis);
}

Array first_equals(const Array& items) {
  if (items.rank() != 1 && items.rank() != 2) {
    throw ValueError(
        text("equal items are sought in a vector or a matrix, not in an array of shape ",
             describe(items.shape())));
  }
  const auto among = [](const Array& keys) {
    return resolved_ties(keys, kFirstEqual, DType::int64, Dialect::numpy);
  };
  const Array rows = identities_of_rows(items.rank() == 1 ? expand_axis(items, 1) : items);
  if (rows.extent(1) == 1) return among(select(rows, 1, 0));
  // One sort serves any number of columns. If two rows' hashes ever collide, the check shows it.
  readable(rows);
  for (std::int64_t seed = 1;; ++seed) {
    Array firsts = among(hashes_of_rows(rows, seed));
    const Array partners = gather(rows, 0, {firsts}, OutOfRange::impossible, rows.nearest_order());
    if (item(reduce(Reduction::all, elementwise("equal", {rows, partners}))).integer())
      return firsts;
  }
}

Array match(const Array& values, const Array& table) {
  require_same_device("match", values, table);
  if (table.rank() != 1) {
    throw ValueError(
        text("match: the table must be a vector, not of shape ", describe(table.shape())));
  }
  if (values.size() == 0 || table.size() == 0) {
    return full(values.shape(), -1, DType::int64, values.device());
  }
  const Dialect dialect =
      is_r_type(values.dtype()) || is_r_type(table.dtype()) ? Dialect::r : Dialect::numpy;
  const DType dtype = result_type({values, table}, dialect);
  const Array sought = ensure_dtype(values, dtype);
  const Array known = ensure_dtype(table, dtype);
  if (kind_of(dtype) == Kind::complex) {
    const Array both = concatenate({known, reshape(sought, {sought.size()})}, 0);
    const Array firsts = slice(first_equals(both), 0, known.size(), sought.size());
    return reshape(elementwise("where", {elementwise("less", {firsts, known.size()}), firsts, -1}),
                   values.shape());
  }
  const Sorted sorted = sample_sort(identities(known), 0, {false, Dialect::numpy, true, true});
  const Array keys = identities(sought);
  const Array places =
      elementwise("minimum", {search_sorted(*sorted.values, keys), known.size() - 1});
  const Array is_found =
      elementwise("equal", {look_up(*sorted.values, places, 0, Order::row_major), keys});
  return look_up(*sorted.positions, elementwise("where", {is_found, places, -1}), -1,
                 Order::row_major);
}

}  // namespace gpula
