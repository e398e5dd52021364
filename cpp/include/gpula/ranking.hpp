#pragma once

#include "gpula/array.hpp"

/// Ranks, and the search for equal values.
namespace gpula {

/// What equal values get: the mean, the least or the greatest of their ranks, or one each in the
/// order of their positions or against it.
enum class Ties : std::uint8_t { average, min, max, first, last };

/// Each element's place along `axis` after `sort`, counted from 1. Missing values come last and
/// never tie. Average ranks are the device's widest reals, and the others int64.
Array ranks(const Array& array, int axis, Ties ties, Dialect dialect = Dialect::numpy);

// These two compare as R's `match` does: NA equals NA, and any other NaN equals any other.

/// For each element of a vector, or row of a matrix, the int64 position of the first that equals
/// it.
Array first_equals(const Array& items);
/// For each of `values`, the int64 position of its first equal in the vector `table`, or -1.
Array match(const Array& values, const Array& table);

}  // namespace gpula
