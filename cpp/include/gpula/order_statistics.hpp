#pragma once

#include "gpula/array.hpp"

/// Parts of the sorted order, found by selection. Results are the same from run to run.
namespace gpula {

struct Top {
  Array values;
  Array positions;
};
/// The first `count` elements of `sort` along `axis`, and of `argsort`.
Top top_k(const Array& array, std::int64_t count, int axis, bool largest,
          Dialect dialect = Dialect::numpy);

/// An arrangement along `axis` in which each of `ranks` holds what it would after `sort`, with
/// nothing larger before it and nothing smaller after. Negative ranks count from the end.
Array partition(const Array& array, const std::vector<std::int64_t>& ranks, int axis);
/// The int64 positions that arrange `array` so.
Array argpartition(const Array& array, const std::vector<std::int64_t>& ranks, int axis);

}  // namespace gpula
