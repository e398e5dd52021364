// Sums and factors that can be brought up to date with more rows.

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "stats/row_blocks.hpp"
#include "stats/running_triangle.hpp"

namespace gpula {
namespace {

// Merges blocks' means and centred cross-products (Chan, Golub and LeVeque, 1979).
class RunningMoments {
 public:
  // Taking values from the first row makes a constant column exactly zero.
  explicit RunningMoments(const Array& rows)
      : origin_(copy(slice(rows, 0, 0, std::min<std::int64_t>(1, rows.extent(0))))),
        means_(full({rows.extent(1)}, 0, rows.dtype(), rows.device())),
        products_(full({rows.extent(1), rows.extent(1)}, 0, rows.dtype(), rows.device())),
        largest_(copy(means_)) {}

  void add(const Array& rows) {
    ReduceOptions down;
    down.axes = Axes{0};
    const Array shifted = elementwise("subtract", {rows, origin_});
    const Array means = reduce(Reduction::mean, shifted, down);
    const Array scores = elementwise("subtract", {shifted, means});
    const auto added = static_cast<double>(rows.extent(0));
    const double share = added / std::max(1.0, count_ + added);
    const Array gap = elementwise("subtract", {means, means_});
    const Array weighted = elementwise("multiply", {gap, std::sqrt(count_ * share)});
    const Array between = outer(weighted, weighted);
    accumulate(products_, elementwise("add", {crossprod(scores, scores), between}));
    accumulate(means_, elementwise("multiply", {gap, share}));
    if (added > 0) {
      const Array largest = reduce(Reduction::max, elementwise("abs", {rows}), down);
      assign(largest_, elementwise("maximum", {largest_, largest}));
    }
    count_ += added;
  }

  Array covariance(double correction, Dialect dialect) const {
    const Array overflowed = elementwise(
        "greater",
        {elementwise("isfinite", {largest_}), elementwise("isfinite", {diagonal(products_)})});
    if (item(reduce(Reduction::any, overflowed)).integer()) {
      warn("cov: a column's sum of squares overflowed. Divide the data by a constant first.");
    }
    Array values = elementwise("divide", {products_, std::max(count_ - correction, 0.0)});
    if (dialect == Dialect::numpy) return values;
    const Array lacking = elementwise("logical_or", {elementwise("isnan", {largest_}), count_ < 2});
    return elementwise("where", {elementwise("logical_or", {expand_axis(lacking, 1), lacking}),
                                 Scalar::na(values.dtype()), values});
  }

 private:
  static void accumulate(const Array& total, const Array& more) {
    assign(total, elementwise("add", {total, more}));
  }

  Array origin_;
  Array means_;
  Array products_;
  /// Each column's largest magnitude, or NaN if it has a missing value.
  Array largest_;
  double count_ = 0;
};

// R is carried from block to block unscaled, so a column's length must be a normal number.
void require_normal_columns(const char* name, const Array& r) {
  if (r.size() == 0) return;
  const Array largest =
      reduce(Reduction::max, elementwise("abs", {r}), {Axes{1}, false, false, std::nullopt});
  for (const double size : fetch(largest)) {
    if (size == 0 || (std::isfinite(size) && size >= smallest_normal(r.dtype()))) continue;
    throw LinAlgError(text(name, ": a column's length, about ", size, ", is outside the range of ",
                           host_name_of(r.dtype()), ". Scale the data by a constant first."));
  }
}

}  // namespace

Array streamed_crossprod(const HostMatrix& x, const std::optional<HostMatrix>& y,
                         const Device& device, Dialect dialect) {
  std::optional<Array> total;
  const auto add = [&](const std::vector<Array>& blocks) {
    const Array more = crossprod(blocks.front(), blocks.back(), dialect);
    total = copy(total ? elementwise("add", {*total, more}, dialect) : more);
  };
  for_each_row_block("crossprod", y ? std::vector{x, *y} : std::vector{x}, device, 2, add);
  return total.value();
}

Array streamed_covariance(const HostMatrix& x, double correction, const Device& device,
                          Dialect dialect) {
  std::optional<RunningMoments> moments;
  for_each_row_block("cov", {x}, device, 3, [&](const std::vector<Array>& blocks) {
    const Array rows = ensure_dtype(blocks.front(), working_dtype("cov", blocks.front()));
    if (!moments) moments.emplace(rows);
    moments->add(rows);
  });
  return moments.value().covariance(correction, dialect);
}

Array streamed_triangular_factor(const HostMatrix& x, const HostMatrix& y, const Device& device) {
  const char* name = "least squares";
  RunningTriangle triangle(name);
  for_each_row_block(name, {x, y}, device, 6, [&](const std::vector<Array>& blocks) {
    const Array& left = blocks.front();
    const Array& right = blocks.back();
    const DType dtype = promote(working_dtype(name, left), working_dtype(name, right));
    triangle.add(
        to_stack(name, concatenate({ensure_dtype(left, dtype), ensure_dtype(right, dtype)}, 1)));
  });
  require_normal_columns(name, triangle.r());
  return select(triangle.r(), 0, 0);
}

}  // namespace gpula
