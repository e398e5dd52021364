#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// When k-means stops.
enum class KmeansRule : std::uint8_t {
  /// Each row is nearest to its own centre.
  lloyd,
  /// No move of a single row lowers the sum of squares, which asks more.
  hartigan,
};

struct Clustering {
  /// For each row, an int32 from 0.
  Array clusters;
  /// A row for each cluster. An empty one's is NaN.
  Array centres;
  /// int64.
  Array sizes;
  /// Each cluster's sum of squared distances from its centre.
  Array within;
  /// Passes over the data, or one more than were allowed if it did not converge.
  std::int64_t passes;
};

/// Clusters the rows of a finite real matrix, starting from the rows of `centres`. Under Hartigan's
/// rule a centre that no row is nearest to is an error.
Clustering kmeans(const Array& x, const Array& centres, KmeansRule rule, std::int64_t most_passes);

}  // namespace gpula
