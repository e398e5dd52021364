#include <algorithm>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/indexing.hpp"
#include "gpula/linalg.hpp"
#include "gpula/overflow.hpp"
#include "gpula/reductions.hpp"
#include "gpula/solvers.hpp"
#include "gpula/sorting.hpp"
#include "gpula/statistics.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

Array down_columns(Reduction reduction, const Array& matrix, bool skip_missing = false) {
  ReduceOptions options;
  options.axes = Axes{0};
  options.skip_missing = skip_missing;
  return reduce(reduction, matrix, options);
}

Array is_missing(const Array& matrix) { return elementwise("isnan", {matrix}); }

Array average_ranks(const Array& matrix) {
  const Array x = expand_axis(matrix, 0);
  const Array ranks = new_stack(x, x.extent(1), x.extent(2));
  const StackProgram program(Program("stats/ranks.cl"), x);
  program.kernel("average_ranks")
      .run_items(x.size(), 200, x, sort(x, 1), Written{ranks}, to_int(x.extent(1)), x.size());
  return select(ranks, 0, 0);
}

// The second pass removes the first's rounding, so that a constant column becomes exactly zero.
Array centred(const Array& matrix, const Array& means, bool skip_missing) {
  const Array rough = elementwise("subtract", {matrix, means});
  return elementwise("subtract", {rough, down_columns(Reduction::mean, rough, skip_missing)});
}

// Covariances or correlations, and where they are undefined for lack of data or of spread.
struct Moments {
  Array values;
  Array lacks_data;
  Array lacks_spread;
};

Array clipped(const Array& correlations) {
  return elementwise("minimum", {elementwise("maximum", {correlations, -1}), 1});
}

Moments by_product(const Array& x, const std::optional<Array>& y,
                   const CovarianceOptions& options) {
  struct Side {
    Array scores, norms, has_missing;
  };
  const auto side_of = [&](const Array& matrix) {
    const Array values = options.ranks ? average_ranks(matrix) : matrix;
    const Array means = down_columns(Reduction::mean, values);
    Array scores = centred(values, means, false);
    const Array norms = options.correlation ? euclidean_norm(scores, 0) : scores;
    if (options.correlation) scores = elementwise("divide", {scores, norms});
    // Only R tells missing values from infinities of both signs, which takes another pass.
    return Side{scores, norms,
                options.dialect == Dialect::r ? down_columns(Reduction::any, is_missing(matrix))
                                              : is_missing(means)};
  };
  const Side left = side_of(x);
  const Side right = y ? side_of(*y) : left;
  const auto either = [](const Array& rows, const Array& columns) {
    return elementwise("logical_or", {expand_axis(rows, 1), columns});
  };
  const Array products = transpose(crossprod(right.scores, left.scores));
  const Array lacks_data =
      elementwise("logical_or", {either(left.has_missing, right.has_missing), x.extent(0) < 2});
  if (!options.correlation) {
    const double divisor = std::max(static_cast<double>(x.extent(0)) - options.correction, 0.0);
    return {elementwise("divide", {products, divisor}), lacks_data, lacks_data};
  }
  const auto is_zero = [](const Array& norms) { return elementwise("equal", {norms, 0}); };
  return {clipped(products), lacks_data, either(is_zero(left.norms), is_zero(right.norms))};
}

// Each pair has its own rows, and so its own means and ranks: one column of `x` is taken at a time.
Moments pair_by_pair(const Array& x, const Array& y, const CovarianceOptions& options) {
  const auto table = [&](DType dtype) {
    return full({x.extent(1), y.extent(1)}, 0, dtype, x.device(), Order::column_major);
  };
  Moments all{table(x.dtype()), table(DType::boolean), table(DType::boolean)};
  for (std::int64_t i = 0; i < x.extent(1); ++i) {
    const Array column = slice(x, 1, i, 1);
    const Array absent = elementwise("logical_or", {is_missing(column), is_missing(y)});
    const auto scores_of = [&](const Array& values) {
      const Array present = elementwise("where", {absent, Scalar::na(x.dtype()), values});
      const Array ranked = options.ranks ? average_ranks(present) : present;
      const Array scores = centred(ranked, down_columns(Reduction::mean, ranked, true), true);
      return elementwise("where", {absent, 0, scores});
    };
    const Array left = scores_of(column);
    const Array right = scores_of(y);
    const Array counts =
        astype(down_columns(Reduction::sum, elementwise("logical_not", {absent})), x.dtype());
    const Array left_norms = options.correlation ? euclidean_norm(left, 0) : counts;
    const Array right_norms = options.correlation ? euclidean_norm(right, 0) : counts;
    const auto sum_of_products = [](const Array& a, const Array& b) {
      return down_columns(Reduction::sum, elementwise("multiply", {a, b}));
    };
    const Array divisors = options.correlation
                               ? elementwise("minimum", {left_norms, right_norms})
                               : elementwise("subtract", {counts, options.correction});
    assign(select(all.values, 0, i),
           options.correlation
               ? clipped(sum_of_products(elementwise("divide", {left, left_norms}),
                                         elementwise("divide", {right, right_norms})))
               : elementwise("divide", {sum_of_products(left, right), divisors}));
    assign(select(all.lacks_data, 0, i), elementwise("less", {counts, 2}));
    assign(select(all.lacks_spread, 0, i), elementwise("equal", {divisors, 0}));
  }
  return all;
}

bool is_any(const Array& flags) { return item(reduce(Reduction::any, flags)).integer() != 0; }

Moments moments_of(const Array& x, const std::optional<Array>& y,
                   const CovarianceOptions& options) {
  const Array& other = y.value_or(x);
  const bool pairwise = options.missing == MissingRows::drop_pairwise &&
                        (is_any(is_missing(x)) || is_any(is_missing(other)));
  return pairwise ? pair_by_pair(x, other, options) : by_product(x, y, options);
}

// Powers of two that bring each column's largest finite value near 1. None is below 1.
Array column_scales(const Array& matrix) {
  const Array finite = elementwise("where", {elementwise("isfinite", {matrix}), matrix, 0});
  return elementwise("maximum", {binary_scale(finite, {0}), 1});
}

// Correlations do not depend on scale. Covariances are redone in scale if a sum overflowed.
Moments moments_in_range(const Array& x, const std::optional<Array>& y,
                         const CovarianceOptions& options) {
  if (options.ranks || x.size() == 0 || (y && y->size() == 0)) return moments_of(x, y, options);
  const auto scaled_moments = [&](const Array& x_scales, const Array& y_scales) {
    return moments_of(elementwise("divide", {x, x_scales}),
                      y ? std::optional(elementwise("divide", {*y, y_scales})) : y, options);
  };
  if (options.correlation) {
    const Array scales = safe_scales(x, {0});
    return scaled_moments(scales, y ? safe_scales(*y, {0}) : scales);
  }
  Moments moments = moments_of(x, y, options);
  const Array is_finite = elementwise("isfinite", {moments.values});
  if (!is_any(elementwise("equal",
                          {elementwise("logical_or", {is_finite, moments.lacks_data}), false}))) {
    return moments;
  }
  const Array x_scales = column_scales(x);
  const Array y_scales = y ? column_scales(*y) : x_scales;
  const Array redone = elementwise(
      "multiply",
      {elementwise("multiply", {scaled_moments(x_scales, y_scales).values, transpose(x_scales)}),
       y_scales});
  moments.values = elementwise("where", {is_finite, moments.values, redone});
  return moments;
}

Array with_r_missing_values(const Moments& moments, bool correlation) {
  const Array undefined = elementwise("logical_or", {moments.lacks_data, moments.lacks_spread});
  if (correlation) {
    const Array is_constant = elementwise("greater", {moments.lacks_spread, moments.lacks_data});
    warn_if(reduce(Reduction::any, is_constant), Warning::zero_deviation);
  }
  return elementwise("where", {undefined, Scalar::na(moments.values.dtype()), moments.values});
}

}  // namespace

Array covariance(const Array& x, const std::optional<Array>& y, const CovarianceOptions& options) {
  const BuildAhead ahead("covariance", {&x, y ? &*y : &x}, [&](auto& like) {
    covariance(like[0], y ? std::optional(like[1]) : std::nullopt, options);
  });
  const char* name = options.correlation ? in_host_language("cor", "corrcoef") : "cov";
  const Array& other = y.value_or(x);
  require_one_matrix(name, x);
  require_one_matrix(name, other);
  require_same_device(name, x, other);
  if (x.extent(0) != other.extent(0)) {
    throw ValueError(text(name, ": incompatible dimensions: there are ", x.extent(0), " and ",
                          other.extent(0), " observations"));
  }
  const DType dtype = promote(working_dtype(name, x), working_dtype(name, other));
  Array left = select(to_stack(name, ensure_dtype(x, dtype)), 0, 0);
  Array right = y ? ensure_dtype(*y, dtype) : left;

  const bool pairwise = options.missing == MissingRows::drop_pairwise;
  if (options.missing != MissingRows::propagate && !pairwise) {
    const auto gaps = [](const Array& matrix) {
      return down_columns(Reduction::any, is_missing(transpose(matrix)));
    };
    const Array incomplete = elementwise("logical_or", {gaps(left), gaps(right)});
    if (is_any(incomplete)) {
      if (options.missing == MissingRows::refuse) {
        throw ValueError(text(name, ": missing observations in cov/cor. Choose another 'use'."));
      }
      const Array complete = elementwise("logical_not", {incomplete});
      left = masked_select(left, 0, complete, Order::column_major);
      right = y ? masked_select(right, 0, complete, Order::column_major) : left;
    }
    if (left.extent(0) == 0 && options.missing == MissingRows::drop_some) {
      throw ValueError(text(name, ": no complete element pairs. Choose another 'use'."));
    }
  }
  const Moments moments = moments_in_range(left, y ? std::optional(right) : y, options);
  if (options.dialect == Dialect::numpy) return moments.values;

  Array values = with_r_missing_values(moments, options.correlation);
  if (options.correlation && !y) {
    // Except pair by pair, R has a column correlate with itself whatever it holds.
    const Array own = diagonal(values);
    if (pairwise) assign(own, elementwise("where", {is_missing(own), own, 1}));
    if (!pairwise && left.extent(0) > 1) assign(own, 1);
  }
  return values;
}

}  // namespace gpula
