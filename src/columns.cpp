// Summaries of each column of a matrix, for apply().

#include <climits>

#include "binding.h"
#include "gpula/overflow.hpp"
#include "gpula/quantiles.hpp"

namespace gpula::r {
namespace {

ReduceOptions down_columns(bool skip_missing, std::optional<DType> dtype = std::nullopt) {
  return {Axes{0}, false, skip_missing, dtype, Dialect::r};
}

// As in base R, exact, and integers if they all fit.
Array whole_column_sums(const Array& matrix, bool skip_missing) {
  const Array sums = reduce(Reduction::sum, matrix, down_columns(skip_missing, DType::int64));
  const Array is_missing = elementwise("equal", {sums, std::int64_t{INT64_MIN}});
  const Array known = elementwise("where", {is_missing, 0, sums});
  const bool fits = (matrix.dtype() == DType::r_logical && matrix.extent(0) <= INT_MAX) ||
                    item(reduce(Reduction::max, elementwise("abs", {known}))).integer() <= INT_MAX;
  const DType dtype = fits ? DType::r_integer : default_dtype(DType::float64, matrix.device());
  return elementwise("where", {is_missing, Scalar::na(dtype), astype(known, dtype)}, Dialect::r);
}

}  // namespace

void define_columns(Routines& routines) {
  routines.define("whole_column_sums", [](const Array& matrix, bool skip_missing) {
    return whole_column_sums(matrix, skip_missing);
  });
  routines.define("column_variances", [](const Array& matrix, bool skip_missing) {
    return variance_without_overflow(matrix, 1, down_columns(skip_missing));
  });
  routines.define("column_quantiles",
                  [](const Array& matrix, const std::vector<double>& probabilities, int type,
                     bool skip_missing) {
                    return quantiles(matrix, probabilities, type, down_columns(skip_missing));
                  });
}

}  // namespace gpula::r
