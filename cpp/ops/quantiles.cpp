#include "gpula/quantiles.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "base/text.hpp"
#include "gpula/indexing.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"
#include "ops/host_vectors.hpp"
#include "ops/sample_sort.hpp"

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
  if (type > kLastNumberedQuantile) {
    const double place = (count - 1) * probability;
    const double low = std::floor(place);
    const double nearest = std::nearbyint(place) - low;
    const std::array weights{0.0, 1.0, nearest, 0.5};
    return {low + 1, place > low ? weights.at(type - kLowerQuantile) : 0};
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

// A row for each count of values. It has the places in a sorted slice of each probability's lower
// neighbour, of each upper one, and of the last element; where there is no quantile, -1.
struct Neighbours {
  Array places;
  // Of each lower neighbour, and of each upper one.
  Array weights;
};

Neighbours neighbours_for(const std::vector<double>& counts,
                          const std::vector<double>& probabilities, int type, std::int64_t last,
                          DType dtype, const Array& like) {
  const std::size_t asked = probabilities.size();
  std::vector<std::int64_t> places(counts.size() * (2 * asked + 1), last);
  std::vector<double> weights(counts.size() * 2 * asked);
  for (std::size_t row = 0; row < counts.size(); ++row) {
    for (std::size_t i = 0; i < asked; ++i) {
      const double count = counts[row];
      const bool exists = count > 0 && !std::isnan(probabilities[i]);
      const Place place =
          exists ? place_of(std::clamp(probabilities[i], 0.0, 1.0), count, type) : Place{};
      const auto position = [&](double steps) {
        return exists ? static_cast<std::int64_t>(std::clamp(place.low + steps, 1.0, count)) - 1
                      : -1;
      };
      places[row * (2 * asked + 1) + i] = position(std::floor(place.weight));
      places[row * (2 * asked + 1) + asked + i] = position(std::ceil(place.weight));
      weights[row * 2 * asked + i] = 1 - place.weight;
      weights[row * 2 * asked + asked + i] = place.weight;
    }
  }
  const auto rows = static_cast<std::int64_t>(counts.size());
  const auto columns = static_cast<std::int64_t>(2 * asked);
  return {send(places, {rows, columns + 1}, like),
          send(weights, {rows, columns}, dtype, like.device())};
}

// The same for what is not missing in each of `rows`.
Neighbours neighbours_among_present(const Array& rows, const std::vector<double>& probabilities,
                                    int type, DType dtype) {
  const Array present = elementwise("logical_not", {elementwise("isnan", {rows})});
  const Array counts = reduce(Reduction::sum, present, {Axes{1}, false, false, std::nullopt});
  if (rows.extent(0) <= rows.extent(1)) {
    return neighbours_for(fetch(counts), probabilities, type, -1, dtype, rows);
  }
  std::vector<double> possible(rows.extent(1) + 1);
  std::iota(possible.begin(), possible.end(), 0);
  const Neighbours table = neighbours_for(possible, probabilities, type, -1, dtype, rows);
  return {gather(table.places, 0, {counts}, OutOfRange::impossible),
          gather(table.weights, 0, {counts}, OutOfRange::impossible)};
}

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

// A row for each quantile, and a column for each row of `selected`.
Array read_quantiles(const Array& selected, const Neighbours& neighbours, DType dtype,
                     bool interpolates, bool passes_missing_on, Dialect dialect) {
  const std::int64_t asked = neighbours.weights.extent(1) / 2;
  Array out = empty({asked, selected.extent(0)}, dtype, selected.device());
  const char* nothing = is_floating(dtype) ? "NAN" : "0";
  Program program("ops/quantiles.cl");
  describe_value_type(program, selected.dtype(), dialect);
  program.define("OUT", kernel_type(dtype))
      .define("INTERPOLATES", interpolates)
      .define("NO_QUANTILE", dialect == Dialect::r && (is_floating(dtype) || is_r_type(dtype))
                                 ? "NA(OUT)"
                                 : nothing);
  Module(selected.device(), program)
      .kernel("read_quantiles")
      .launch_items(out.size(), 8,
                    Arguments::of(readable(selected), selected.extent(0), selected.extent(1),
                                  readable(neighbours.places), readable(neighbours.weights),
                                  neighbours.places.extent(0), asked, cl_int{passes_missing_on},
                                  writable(out)));
  return out;
}

}  // namespace

Array quantiles(const Array& array, const std::vector<double>& probabilities, int type,
                const ReduceOptions& options) {
  const BuildAhead ahead("quantiles", {&array},
                         [&](auto& like) { quantiles(like[0], probabilities, type, options); });
  const bool in_r = options.dialect == Dialect::r;
  if (type < 1 || type > (in_r ? kLastNumberedQuantile : kMidpointQuantile)) {
    throw ValueError(text("quantile: the type must be from 1 to 9, not ", type));
  }
  require_probabilities(probabilities, options.dialect);
  auto [rows, shape] = slices_as_rows(array, options);
  const std::int64_t length = rows.extent(1);
  if (kind_of(array.dtype()) == Kind::complex || (length == 0 && !in_r)) {
    throw ValueError(text("quantile needs real values, at least one of them, not ",
                          host_name_of(array.dtype()), " of shape ", describe(array.shape())));
  }
  const DType real =
      !in_r && is_floating(array.dtype()) ? array.dtype() : widest_real(array.device());
  const bool may_miss = is_floating(array.dtype()) || is_r_type(array.dtype());
  const bool passes_missing_on = may_miss && !options.skip_missing;
  const Neighbours neighbours = may_miss && options.skip_missing
                                    ? neighbours_among_present(rows, probabilities, type, real)
                                    : neighbours_for({static_cast<double>(length)}, probabilities,
                                                     type, may_miss ? length - 1 : -1, real, array);
  // Missing values come last.
  const Array selected = contiguous(
      *sample_sort(rows, 1, {false, options.dialect, true, false, 0, neighbours.places}).values);
  if (in_r && passes_missing_on && length > 0 &&
      item(reduce(Reduction::any, elementwise("isnan", {select(selected, 1, -1)}))).integer()) {
    throw ValueError("quantile: missing values and NaN's not allowed if 'na.rm' is FALSE");
  }
  const bool interpolates =
      type != 1 && type != 3 && (type <= kLastNumberedQuantile || type == kMidpointQuantile);
  shape.insert(shape.begin(), static_cast<std::int64_t>(probabilities.size()));
  return reshape(read_quantiles(selected, neighbours, interpolates ? real : array.dtype(),
                                interpolates, passes_missing_on, options.dialect),
                 shape);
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
