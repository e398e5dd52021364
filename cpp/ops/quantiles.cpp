#include "gpula/quantiles.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/indexing.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {

namespace {

// A quantile lies `weight` of the way from the order statistic `low`, counted from 1, to the next.
struct Place {
  double low;
  double weight;
};

// Hyndman and Fan, "Sample quantiles in statistical packages" (1996).
Place place_of(double probability, double count, int type) {
  if (type <= 3) {
    const double place = count * probability - (type == 3 ? 0.5 : 0);
    const double low = std::floor(place);
    if (place > low) return {low, 1};
    return {low, type == 1 ? 0 : type == 2 ? 0.5 : std::abs(std::fmod(low, 2))};
  }
  if (type == 7) {
    const double place = (count - 1) * probability;
    return {std::floor(place) + 1, place - std::floor(place)};
  }
  constexpr std::array kAlpha{0.0, 0.5, 0.0, 1.0, 1.0 / 3, 3.0 / 8};
  const double alpha = kAlpha[type - 4];
  const double place = alpha + probability * (count + 1 - alpha - (type == 4 ? 1 : alpha));
  // Rounding must not give an infinite neighbour a share.
  constexpr double kFuzz = 4 * DBL_EPSILON;
  const double low = std::floor(place + kFuzz);
  return {low, place - low < kFuzz ? 0 : place - low};
}

// Positions in sorted slices, with a row for each probability. Where there is no quantile, -1.
struct Neighbours {
  std::vector<std::int64_t> lows;
  std::vector<std::int64_t> highs;
  std::vector<double> weights;

  void add(double probability, double count, int type) {
    const bool exists = count > 0 && !std::isnan(probability);
    const Place place = exists ? place_of(std::clamp(probability, 0.0, 1.0), count, type) : Place{};
    const auto position = [&](double steps) {
      return exists ? static_cast<std::int64_t>(std::clamp(place.low + steps, 1.0, count)) - 1 : -1;
    };
    lows.push_back(position(std::floor(place.weight)));
    highs.push_back(position(std::ceil(place.weight)));
    weights.push_back(place.weight);
  }
};

void require_probabilities(const std::vector<double>& probabilities, Dialect dialect) {
  const double slack = dialect == Dialect::r ? 100 * DBL_EPSILON : 0;
  for (const double probability : probabilities) {
    if (probability >= -slack && probability <= 1 + slack) continue;
    if (dialect == Dialect::numpy) {
      throw ValueError(text("quantile: a probability is ", probability, ", outside [0, 1]"));
    }
    if (!std::isnan(probability)) {
      throw ValueError(text("quantile: 'probs' outside [0,1]: one is ", probability));
    }
  }
}

// A matrix with a row for each slice, and the shape of the other axes.
std::pair<Array, Shape> slices_as_rows(const Array& array, const ReduceOptions& options) {
  Axes reduced(array.rank());
  std::iota(reduced.begin(), reduced.end(), 0);
  if (options.axes) reduced = checked_axes("quantile", *options.axes, array.rank());
  Axes order;
  Shape kept;
  std::int64_t length = 1;
  for (int axis = 0; axis < array.rank(); ++axis) {
    const bool is_reduced = std::count(reduced.begin(), reduced.end(), axis) > 0;
    if (is_reduced) length *= array.extent(axis);
    if (!is_reduced) order.push_back(axis);
    if (!is_reduced || options.keep_axes) kept.push_back(is_reduced ? 1 : array.extent(axis));
  }
  order.insert(order.end(), reduced.begin(), reduced.end());
  return {reshape(permute_axes(array, order), {element_count(kept), length}, Order::row_major),
          kept};
}

// Missing values come last. One vector sorts faster than a matrix of one row.
Array sorted_rows(const Array& rows, Dialect dialect) {
  if (rows.extent(0) != 1) return sort(rows, 1, false, dialect);
  return expand_axis(sort(select(rows, 0, 0), 0, false, dialect), 0);
}

Array interpolated(const Array& low, const Array& high, const Neighbours& neighbours,
                   const Shape& shape, Dialect dialect) {
  std::vector<double> complements;
  for (const double weight : neighbours.weights) complements.push_back(1 - weight);
  // Unlike low + weight * (high - low), this cannot overflow.
  const Array between =
      elementwise("add",
                  {elementwise("multiply", {low, send(complements, shape, low)}, dialect),
                   elementwise("multiply", {high, send(neighbours.weights, shape, low)}, dialect)},
                  dialect);
  return elementwise("where", {elementwise("equal", {low, high}), low, between});
}

}  // namespace

Array quantiles(const Array& array, const std::vector<double>& probabilities, int type,
                const ReduceOptions& options) {
  const bool in_r = options.dialect == Dialect::r;
  if (type < 1 || type > 9) {
    throw ValueError(text("quantile: the type must be from 1 to 9, not ", type));
  }
  require_probabilities(probabilities, options.dialect);
  auto [rows, shape] = slices_as_rows(array, options);
  const std::int64_t length = rows.extent(1);
  if (kind_of(array.dtype()) == Kind::complex || (length == 0 && !in_r)) {
    throw ValueError(text("quantile needs real values, at least one of them, not ",
                          host_name_of(array.dtype()), " of shape ", describe(array.shape())));
  }
  const Array sorted = sorted_rows(rows, options.dialect);
  const Array last = transpose(slice(sorted, 1, length - 1, std::min<std::int64_t>(length, 1)));
  std::vector<double> counts{static_cast<double>(length)};
  if (options.skip_missing) {
    const Array present = elementwise("logical_not", {elementwise("isnan", {sorted})});
    counts = fetch(reduce(Reduction::sum, present, {Axes{1}, false, false, std::nullopt}));
  } else if (in_r && item(reduce(Reduction::any, elementwise("isnan", {last}))).integer()) {
    throw ValueError("quantile: missing values and NaN's not allowed if 'na.rm' is FALSE");
  }

  Neighbours neighbours;
  for (const double probability : probabilities) {
    for (const double count : counts) neighbours.add(probability, count, type);
  }
  const Shape table{static_cast<std::int64_t>(probabilities.size()),
                    static_cast<std::int64_t>(counts.size())};
  const auto elements_at = [&](const std::vector<std::int64_t>& positions) {
    return gather(sorted, 0,
                  {iota(sorted.extent(0), array.device()), send(positions, table, array)},
                  OutOfRange::missing);
  };
  Array values = elements_at(neighbours.lows);
  if (type != 1 && type != 3) {
    const DType dtype = in_r ? widest_real(array.device())
                        : is_floating(array.dtype())
                            ? array.dtype()
                            : default_dtype(DType::float64, array.device());
    values = interpolated(ensure_dtype(values, dtype),
                          ensure_dtype(elements_at(neighbours.highs), dtype), neighbours, table,
                          options.dialect);
  }
  if (!in_r && !options.skip_missing && is_floating(array.dtype())) {
    values = elementwise("where", {elementwise("isnan", {last}), last, values});
  }
  shape.insert(shape.begin(), table[0]);
  return reshape(values, shape);
}

Array quantile(const Array& array, const std::vector<double>& probabilities, int axis,
               Dialect dialect) {
  axis = checked_axis("quantile", axis, array.rank());
  ReduceOptions options;
  options.axes = Axes{axis};
  // NumPy's rules pass R's NA on too, once it is a real.
  const Array values = is_r_type(array.dtype())
                           ? astype(array, default_dtype(DType::float64, array.device()))
                           : array;
  return contiguous(move_axis(quantiles(values, probabilities, 7, options), 0, axis),
                    dialect == Dialect::r ? Order::column_major : Order::row_major);
}

}  // namespace gpula
