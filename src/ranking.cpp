// Ranks, equal values and bins. Positions count from 1.

#include "gpula/ranking.hpp"

#include <climits>

#include "binding.h"
#include "gpula/histograms.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"

namespace gpula::r {
namespace {

// NA where an offset is negative.
Array positions_or_na(const Array& offsets, std::int64_t length) {
  const Array positions = positions_of(offsets, length);
  return elementwise("where",
                     {astype(elementwise("less", {offsets, 0}), DType::r_logical),
                      Scalar::na(positions.dtype()), positions},
                     Dialect::r);
}

Array as_reals(const Array& array) {
  return is_floating(array.dtype()) ? array
                                    : astype(array, default_dtype(DType::float64, array.device()));
}

}  // namespace

Array positions_of(const Array& offsets, std::int64_t length) {
  return astype(elementwise("add", {offsets, 1}),
                length > INT_MAX ? DType::float64 : DType::r_integer);
}

void define_ranking(Routines& routines) {
  routines.define("ranks", [](const Array& array, int ties) {
    Array found = ranks(array, 0, static_cast<Ties>(ties), Dialect::r);
    if (is_floating(found.dtype())) return found;
    return positions_of(elementwise("subtract", {found, 1}), array.extent(0));
  });
  routines.define("duplicated", [](const Array& items) {
    const Array own = iota(items.extent(0), items.device());
    return astype(elementwise("not_equal", {first_equals(items), own}), DType::r_logical);
  });
  routines.define("match", [](const Array& values, const Array& table) {
    return positions_or_na(match(values, table), table.size());
  });
  routines.define("find_interval", [](const Array& values, const Array& edges, bool left_open) {
    const Array places = search_sorted(as_reals(edges), as_reals(values), !left_open);
    return positions_of(elementwise("subtract", {places, 1}), edges.size());
  });
  routines.define("bin_numbers", [](const Array& values, const Array& edges, bool closed_right,
                                    bool includes_ends) {
    return positions_or_na(bin_numbers(values, {edges, closed_right, includes_ends}), edges.size());
  });
  routines.define("histogram", [](const Array& values, const Array& edges, bool closed_right) {
    const Array counts = histogram(values, {edges, closed_right, true});
    return positions_of(elementwise("subtract", {counts, 1}), values.size());
  });
  routines.define("tabulate", [](const Array& bins, std::int64_t count) {
    const Array counts = slice(count_by_group(bins, count + 1), 0, 1, count);
    return positions_of(elementwise("subtract", {counts, 1}), bins.size());
  });
}

}  // namespace gpula::r
