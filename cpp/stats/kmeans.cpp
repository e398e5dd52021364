#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "base/text.hpp"
#include "factor/stacks.hpp"
#include "gpula/clustering.hpp"
#include "gpula/creation.hpp"
#include "gpula/histograms.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

/// Clusters, and what a pass over the rows finds of them.
struct Partition {
  Array clusters, centres, sizes;
  /// For each row: its squared distance from its centre, its best cluster, and what moving there
  /// would save.
  Array own, best, savings;
  double sum_of_squares = 0;
  bool is_settled = false;
  bool has_empty = false;
};

/// `weighs_moves` counts the shift of both centres in the cost of a move, as Hartigan does.
Partition examined(const Array& x, const Array& clusters, const Array& centres, const Array& sizes,
                   bool weighs_moves) {
  constexpr std::int64_t kRows = 2;
  const Device& device = x.device();
  const std::int64_t n = x.extent(0);
  Partition found{clusters,
                  centres,
                  sizes,
                  empty({n}, x.dtype(), device),
                  empty({n}, DType::int32, device),
                  empty({n}, x.dtype(), device)};
  Program program("stats/kmeans.cl");
  program.define("T", kernel_type(x.dtype())).define("ROWS", kRows);
  const Kernel kernel = Module(device, program).kernel("best_clusters");
  const std::int64_t tile = kernel.group_size() * kRows;
  const Array table = copy(centres, Order::column_major);
  kernel.launch({ceil_div(n, tile), 2 * tile * (centres.size() + 8)},
                Arguments::of(readable(x), x.offset(), x.stride(0), x.stride(1), n, x.extent(1),
                              readable(table), static_cast<cl_int>(centres.extent(0)),
                              readable(sizes), cl_int{weighs_moves}, readable(clusters),
                              writable(found.own), writable(found.best), writable(found.savings)));
  const auto number = [&](Reduction reduction, const Array& values) {
    return astype(reduce(reduction, values, {std::nullopt, true, false, std::nullopt}), x.dtype());
  };
  const std::vector<double> numbers =
      fetch(concatenate({number(Reduction::sum, found.own),
                         number(Reduction::any, elementwise("not_equal", {found.best, clusters})),
                         number(Reduction::min, sizes)},
                        0));
  found.sum_of_squares = numbers[0];
  found.is_settled = numbers[1] == 0;
  found.has_empty = numbers[2] == 0;
  return found;
}

Partition partition_by(const Array& x, const Array& clusters, std::int64_t count, KmeansRule rule) {
  const Array sizes = count_by_group(clusters, count);
  const Array centres = elementwise(
      "divide", {sum_by_group(x, clusters, count), expand_axis(astype(sizes, x.dtype()), 1)});
  return examined(x, clusters, centres, sizes, rule == KmeansRule::hartigan);
}

Partition first_partition(const Array& x, const Array& starts, KmeansRule rule) {
  const std::int64_t count = starts.extent(0);
  const Array anywhere = full({x.extent(0)}, 0, DType::int32, x.device());
  const Array sizes = full({count}, 1, DType::int64, x.device());
  return partition_by(x, examined(x, anywhere, starts, sizes, false).best, count, rule);
}

// Moves that each help can do harm together. Then the best is made alone. Nothing is returned once
// rounding hides the gain.
std::optional<Partition> improved(const Array& x, const Partition& from) {
  const auto attempt = [&](const Array& clusters) -> std::optional<Partition> {
    Partition next = partition_by(x, clusters, from.centres.extent(0), KmeansRule::hartigan);
    if (next.has_empty || !(next.sum_of_squares < from.sum_of_squares)) return std::nullopt;
    return next;
  };
  if (std::optional<Partition> next = attempt(from.best)) return next;
  const Array is_chosen = elementwise(
      "equal", {iota(x.extent(0), x.device()), reduce(Reduction::argmax, from.savings)});
  return attempt(elementwise("where", {is_chosen, from.best, from.clusters}));
}

}  // namespace

Clustering kmeans(const Array& x, const Array& centres, KmeansRule rule, std::int64_t most_passes) {
  require_one_matrix("kmeans", x);
  require_one_matrix("kmeans", centres);
  require_same_device("kmeans", x, centres);
  const std::int64_t count = centres.extent(0);
  if (x.extent(1) != centres.extent(1)) {
    throw ValueError(text("kmeans: must have same number of columns in 'x' and 'centers', not ",
                          x.extent(1), " and ", centres.extent(1)));
  }
  if (count == 0 || count > x.extent(0)) {
    throw ValueError(text("kmeans: more cluster centers than data points, or none: ", count,
                          " for ", x.extent(0)));
  }
  const DType dtype = working_dtype("kmeans", x);
  if (kind_of(dtype) == Kind::complex) throw TypeError("kmeans: 'x' must be real, not complex");
  const Array rows = ensure_dtype(x, dtype);
  const Array starts = ensure_dtype(centres, dtype);
  if (!is_all_finite(rows) || !is_all_finite(starts)) {
    throw ValueError(
        "kmeans: NA/NaN/Inf in foreign function call. Remove or replace those values.");
  }

  const BuildAhead ahead("kmeans", {&rows, &starts},
                         [&](auto& like) { first_partition(like[0], like[1], rule); });
  Partition current = first_partition(rows, starts, rule);
  if (rule == KmeansRule::hartigan && current.has_empty) {
    throw ValueError("kmeans: empty cluster: try a better set of initial centers");
  }
  std::int64_t passes = 2;
  for (; passes <= most_passes && !current.is_settled; ++passes) {
    if (rule == KmeansRule::lloyd) {
      current = partition_by(rows, current.best, count, rule);
    } else if (std::optional<Partition> next = improved(rows, current)) {
      current = *next;
    } else {
      break;
    }
  }
  const Array within = sum_by_group(expand_axis(current.own, 1), current.clusters, count);
  return {current.clusters, current.centres, current.sizes, select(within, 1, 0), passes};
}

}  // namespace gpula
