#pragma once

#include "gpula/array.hpp"

/// Statistics of real matrices whose rows are observations.
namespace gpula {

/// R's `use`: what becomes of rows with missing values. `drop_some` refuses to drop them all.
enum class MissingRows : std::uint8_t { propagate, refuse, drop, drop_some, drop_pairwise };

struct CovarianceOptions {
  bool correlation = false;
  /// Spearman's: values are replaced by their ranks.
  bool ranks = false;
  MissingRows missing = MissingRows::propagate;
  /// The divisor is the number of rows less this.
  double correction = 1;
  Dialect dialect = Dialect::numpy;
};

/// Between each column of `x` and each of `y`, or of `x` again. Columns are centred first.
Array covariance(const Array& x, const std::optional<Array>& y, const CovarianceOptions& options);

enum class Metric : std::uint8_t { euclidean, squared, manhattan, maximum, minkowski, cosine };

/// Takes R's names and SciPy's.
Metric metric_named(const std::string& name);

/// Between each row of `x` and each of `y`, or of `x` again. `power` is Minkowski's. With
/// `Dialect::r`, missing coordinates are left out and the sum is scaled up, as by `dist()`.
Array distances(const Array& x, const std::optional<Array>& y, Metric metric, double power = 2,
                Dialect dialect = Dialect::numpy);

}  // namespace gpula
