// A few eigenpairs, by runs of Lanczos's method. Each pair is judged by its own residual.
//
// A run ends when its estimates converge, or when a new run can do better: one without the values
// whose rounding errors drown the others, one on a polynomial of the map, or one whose blocks are
// wide enough for all the copies of a repeated value.

#include "sparse/eigen_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "device/progress.hpp"
#include "gpula/creation.hpp"
#include "gpula/linalg.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/chebyshev.hpp"
#include "sparse/lanczos.hpp"

namespace gpula {
namespace {

using Places = std::vector<std::int64_t>;

Places first_places(const Places& places, std::int64_t count) {
  return {places.begin(), places.begin() + std::min<std::int64_t>(count, places.size())};
}

/// Pairs with their true residuals.
struct JudgedPairs {
  Array vectors;
  Array images;
  std::vector<double> values;
  std::vector<double> residuals;
};

class EigenSearch {
 public:
  EigenSearch(const HermitianProblem& problem, std::int64_t count, Wanted wanted,
              const SpectrumOptions& options)
      : problem_(problem),
        options_(options),
        count_(count),
        wanted_(wanted),
        epsilon_(machine_epsilon(problem.map.dtype)),
        tightest_(tightest_tolerance(problem.map.dtype)),
        tolerance_(std::max(options.tolerance, tightest_)),
        width_(std::min<std::int64_t>(count, count <= 16   ? 4
                                             : count <= 64 ? 8
                                                           : 16)),
        locked_(empty({problem.map.shape[0], 0}, problem.map.dtype, *problem.map.device)) {}

  FoundPairs found() {
    while (!is_done_ && locked_.extent(1) < locked_.extent(0)) run();
    const Places order = first_places(ranked(locked_values_, wanted_), count_);
    const Array values =
        send(locked_values_, {locked_.extent(1)}, real_part_of(locked_.dtype()), locked_.device());
    return {{chosen_columns(values, order), copy(chosen_columns(locked_, order))}, blur_};
  }

 private:
  Array random_block(std::int64_t rows, std::int64_t columns) {
    const Array normal =
        random_.normal({rows, columns}, real_part_of(locked_.dtype()), locked_.device());
    return ensure_dtype(divided(normal, std::sqrt(static_cast<double>(rows))), locked_.dtype());
  }

  Array unlocked(const Array& block) const { return cleared_of(locked_, block); }
  Array image_of(const Array& block) const { return unlocked(problem_.map.apply(block)); }

  // The map's own rounding errors, seen by taking the product again at another scale.
  std::vector<double> noise_in(const Array& block, const Array& image) const {
    return fetch(column_lengths(minus(divided(image_of(times(block, 0.7)), 0.7), image)));
  }

  Array start_block() {
    const std::int64_t n = locked_.extent(0);
    Array start = random_block(n, width_);
    if (hints_) {
      start = plus(times(start, 0.05), matmul(*hints_, random_block(hints_->extent(1), width_)));
    } else if (options_.start && restarts_ == 0) {
      const Array first = select(start, 1, 0);
      assign(first, plus(times(first, 1e-3), divided(*options_.start, length_of(*options_.start))));
    }
    hints_.reset();
    return start;
  }

  void run() {
    const Array probe = unlocked(random_block(locked_.extent(0), 1));
    const Array image = image_of(probe);
    const double size = length_of(image);
    if (!std::isfinite(size)) refuse_non_finite(problem_.name);
    typical_ = typical_magnitude(image) * std::sqrt(static_cast<double>(image.size()));
    const double noise = noise_in(probe, image).front();
    const bool is_moderate = filter_ || size == 0 || std::abs(std::ilogb(size)) < 12;
    const double scale =
        is_moderate ? 1 : std::max(std::ldexp(1, std::ilogb(size)), smallest_normal(image.dtype()));
    const bool is_dwarfed = tightest_ * largest_locked() > size;
    LinearMap map = [=](const Array& x) {
      return divided_by_scale(is_dwarfed ? image_of(x) : problem_.map.apply(x), scale);
    };
    if (filter_) map = filter_->of(map, locked_, largest_locked());

    const std::int64_t kept = count_ + std::max(count_ / 2, 2 * width_ + 4);
    const std::int64_t growth =
        std::max({std::min<std::int64_t>(12 * width_, 4 * kept), count_, std::int64_t{24}});
    Lanczos lanczos(map, locked_, start_block(), kept + growth, random_);
    double excess = INFINITY;
    double least_excess = INFINITY;
    std::int64_t fruitless_cycles = 0;
    for (int cycle = 0;; ++cycle) {
      if (restarts_++ >= options_.most_restarts) give_up();
      lanczos.expand();
      read_pairs(lanczos, scale, cycle == 0);
      const Places order = ranked(values_, wanted_);
      const Places needed = first_places(order, count_needed());
      const double earlier_excess = std::exchange(excess, 0);
      for (const std::int64_t i : needed) {
        const double limit =
            std::max({tolerance_ * std::abs(values_[i]), inversion_limit(values_[i]),
                      4 * epsilon_ * norm(), 4 * noise});
        if (residuals_[i] > limit) excess = std::max(excess, residuals_[i] / limit);
      }
      if (excess == 0) return conclude(lanczos, needed);
      worst_ = excess * tolerance_;
      // A filtered cycle costs as much as `degree` plain ones, so a stall must not get them all.
      fruitless_cycles = excess < least_excess ? 0 : fruitless_cycles + 1;
      least_excess = std::min(least_excess, excess);
      if (filter_ && fruitless_cycles * filter_->degree / 5 > options_.most_restarts) give_up();
      progress_.reach(std::log(worst_) / std::log(tolerance_));
      const bool is_slow =
          cycle > 0 && std::log(excess) > problem_.patience * std::log(earlier_excess / excess);
      if (is_slow && (lock_dominant(lanczos) || sharpen_filter(lanczos, order, needed.size()))) {
        return;
      }
      lanczos.restart(first_places(order, kept));
    }
  }

  void read_pairs(const Lanczos& lanczos, double scale, bool is_first) {
    values_ = lanczos.values();
    residuals_ = lanczos.residuals();
    for (std::size_t i = 0; i < values_.size(); ++i) {
      residuals_[i] =
          filter_ ? filter_->source_residual(values_[i], residuals_[i]) : scale * residuals_[i];
      values_[i] = filter_ ? filter_->source_of(values_[i]) : scale * values_[i];
    }
    if (filter_) return;
    lowest_ = std::min(is_first ? INFINITY : lowest_, values_.front() - residuals_.front());
    highest_ = std::max(is_first ? -INFINITY : highest_, values_.back() + residuals_.back());
  }

  double norm() const { return std::max(std::abs(lowest_), std::abs(highest_)); }

  // Below this, the vector's image is as good an eigenvector as the matrix's rounding allows.
  double inversion_limit(double value) const { return problem_.inverted_error * value * value; }

  double largest_locked() const {
    double largest = 0;
    for (const double value : locked_values_) largest = std::max(largest, std::abs(value));
    return largest;
  }

  // How many of the run's pairs are among those wanted, beside the locked ones.
  std::int64_t count_needed() const {
    std::vector<double> all = values_;
    all.insert(all.end(), locked_values_.begin(), locked_values_.end());
    const Places best = first_places(ranked(all, wanted_), count_);
    const auto active = static_cast<std::int64_t>(values_.size());
    return std::count_if(best.begin(), best.end(), [&](std::int64_t i) { return i < active; });
  }

  JudgedPairs judged(const Array& vectors) const {
    const Array images = image_of(vectors);
    const Array values =
        divided(column_products(vectors, images), column_products(vectors, vectors));
    return {vectors, images, fetch(values),
            fetch(column_lengths(minus(images, times(vectors, values))))};
  }

  bool meets_tolerance(const JudgedPairs& pairs) const {
    for (std::size_t i = 0; i < pairs.values.size(); ++i) {
      if (!(pairs.residuals[i] <= 4 * tolerance_ * std::abs(pairs.values[i]))) return false;
    }
    return true;
  }

  // A value that is small beside the norm may keep the norm's rounding errors, but only while they
  // are small beside the value, or beside what the map does to most vectors.
  bool is_within_rounding(const JudgedPairs& pairs, bool has_stalled) {
    const std::vector<double> noise = noise_in(pairs.vectors, pairs.images);
    for (std::size_t i = 0; i < noise.size(); ++i) {
      const double size = std::abs(pairs.values[i]);
      const double limit =
          std::max({4 * tolerance_ * size, 16 * noise[i], 4 * inversion_limit(size),
                    std::min((has_stalled ? 4000 : 200) * epsilon_ * norm(),
                             std::cbrt(epsilon_) * std::max(size, typical_)),
                    has_stalled ? std::sqrt(epsilon_) * size : 0});
      if (pairs.residuals[i] <= limit) continue;
      worst_ = pairs.residuals[i] / size;
      return false;
    }
    return true;
  }

  void lock(const JudgedPairs& pairs) {
    locked_ = concatenate({locked_, pairs.vectors}, 1);
    locked_values_.insert(locked_values_.end(), pairs.values.begin(), pairs.values.end());
  }

  bool is_tight(std::int64_t i) const {
    return std::max(residuals_[i], 4 * epsilon_ * norm()) <=
           std::max(tightest_ * std::abs(values_[i]), inversion_limit(values_[i]));
  }

  // Wanted or not, converged values far larger than the rest are taken out of the problem.
  bool lock_dominant(const Lanczos& lanczos) {
    if (filter_) return false;
    Places dominant = ranked(values_, Wanted::largest_magnitude);
    const auto rest = std::find_if_not(dominant.begin(), dominant.end(),
                                       [&](std::int64_t i) { return is_tight(i); });
    if (rest == dominant.begin() || rest == dominant.end() ||
        16 * std::abs(values_[*rest]) > norm()) {
      return false;
    }
    dominant.erase(rest, dominant.end());
    const auto count = static_cast<std::int64_t>(dominant.size());
    if (!lanczos.is_whole_space() && locked_.extent(1) + count > 4 * count_ + 256) return false;
    const JudgedPairs rough = judged(lanczos.vectors(dominant));
    for (std::int64_t i = 0; i < count; ++i) {
      // The estimates mean nothing if all that is left of the map is its rounding.
      if (!(rough.residuals[i] < std::abs(rough.values[i]) / 8)) return false;
    }
    // One more product shrinks their errors along the other vectors by the ratio of the values.
    const JudgedPairs pairs = judged(orthonormalised(rough.images));
    if (!meets_tolerance(pairs) && !is_within_rounding(pairs, true)) return false;
    lock(pairs);
    return true;
  }

  bool sharpen_filter(const Lanczos& lanczos, const Places& order, std::size_t needed) {
    std::size_t done = 0;
    while (done + 1 < needed && is_tight(order[done])) ++done;
    const double edge = values_[order[done]];
    const double cut = values_[order[std::min<std::size_t>(needed - 1 + width_, order.size() - 1)]];
    const double margin = (highest_ - lowest_) / 100;
    double low = lowest_ - margin;
    double high = highest_ + margin;
    const bool by_magnitude = wanted_ == Wanted::largest_magnitude;
    const bool is_two_sided = by_magnitude && (edge > 0 ? -low : high) > 0.95 * std::abs(cut);
    if (is_two_sided) {
      low = -(high = std::abs(cut));
    } else if (by_magnitude) {
      (edge > 0 ? high : low) = std::copysign(cut, edge);
    } else {
      (wanted_ == Wanted::largest ? high : low) = cut;
    }
    if (!(low < high) || (edge > low && edge < high)) return false;
    const ChebyshevFilter filter = ChebyshevFilter::separating(low, high, edge, is_two_sided);
    if (filter.degree < (filter_ ? 3 * filter_->degree : 5)) return false;
    if (done > 0) {
      const JudgedPairs pairs =
          judged(lanczos.vectors(first_places(order, static_cast<std::int64_t>(done))));
      if (!meets_tolerance(pairs)) return false;
      lock(pairs);
    }
    hints_ = lanczos.vectors(first_places(order, static_cast<std::int64_t>(needed)));
    filter_ = filter;
    return true;
  }

  // A run finds no more copies of a value than its blocks have columns. Further copies matter
  // unless they would come last.
  bool may_miss_copies(const JudgedPairs& pairs) const {
    const std::vector<double>& values = pairs.values;
    const auto are_equal = [&](std::size_t i, std::size_t j) {
      return std::abs(values[i] - values[j]) <=
             10 * (pairs.residuals[i] + pairs.residuals[j]) + 100 * epsilon_ * std::abs(values[i]);
    };
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::int64_t copies = 0;
      for (std::size_t j = 0; j < values.size(); ++j) copies += are_equal(i, j) ? 1 : 0;
      if (copies >= width_ && !are_equal(i, values.size() - 1)) return true;
    }
    return false;
  }

  void note_blur(const JudgedPairs& pairs) {
    const double residual = *std::max_element(pairs.residuals.begin(), pairs.residuals.end());
    const double size = std::abs(pairs.values[ranked(pairs.values, Wanted::largest_magnitude)[0]]);
    if (residual > std::max(4 * tolerance_, std::cbrt(epsilon_)) * size) blur_ = residual;
  }

  void conclude(const Lanczos& lanczos, const Places& needed) {
    if (!needed.empty()) {
      const JudgedPairs pairs = judged(lanczos.vectors(needed));
      const bool is_met = meets_tolerance(pairs);
      if (!is_met && lock_dominant(lanczos)) return;
      if (!is_met && !is_within_rounding(pairs, failures_ > 0)) {
        if (++failures_ > 2) give_up();
        hints_ = pairs.vectors;
        return;
      }
      if (!lanczos.is_whole_space() && width_ < count_ && may_miss_copies(pairs)) {
        width_ = std::min(count_, 2 * width_);
        return;
      }
      lock(pairs);
      if (!is_met) note_blur(pairs);
    }
    is_done_ = true;
  }

  [[noreturn]] void give_up() const {
    throw SearchFailed(text(problem_.name, ": no convergence: a relative residual of ", worst_,
                            " is left after ", std::min(restarts_, options_.most_restarts),
                            " restarts. Allow more, ask for more values, raise the tolerance, or ",
                            "for eigenvalues give a sigma near them."));
  }

  const HermitianProblem& problem_;
  const SpectrumOptions& options_;
  std::int64_t count_;
  Wanted wanted_;
  double epsilon_;
  double tightest_;
  double tolerance_;
  std::int64_t width_;
  Generator random_{0};
  Progress progress_{"Finding eigenvalues"};

  Array locked_;
  std::vector<double> locked_values_;
  /// What the next run should start from.
  std::optional<Array> hints_;
  std::optional<ChebyshevFilter> filter_;
  /// The latest Ritz values and estimates, and the bounds on the spectrum that is not locked.
  std::vector<double> values_;
  std::vector<double> residuals_;
  double lowest_ = 0;
  double highest_ = 0;
  double typical_ = 0;

  std::int64_t restarts_ = 0;
  int failures_ = 0;
  double worst_ = 1;
  double blur_ = 0;
  bool is_done_ = false;
};

}  // namespace

Array cleared_of(const Array& basis, Array block) {
  for (int round = 0; round < 24 && basis.extent(1) > 0; ++round) {
    const Array before = column_lengths(block);
    block = projected_off(basis, block);
    if (!holds_any(elementwise("less", {times(column_lengths(block), 100), before}))) break;
  }
  return block;
}

FoundPairs search_eigenpairs(const HermitianProblem& problem, std::int64_t count, Wanted wanted,
                             const SpectrumOptions& options) {
  return EigenSearch(problem, count, wanted, options).found();
}

}  // namespace gpula
