// The quantile of a count: from a guess, steps that double until they pass it, and then halving.

#include "special/real_type.cl"

// Enough to cross the type's range both ways. A few are usual.
#define MOST_PROBES BY_TYPE(260, 2100)

typedef struct {
  // The quantile is above `low`, and is `high` when `at` is no longer between them.
  T low, high, at, step;
  NAMED(Tail) goal;
} NAMED(Search);

// `skew` is the third cumulant over the second, for Cornish and Fisher's guess.
NAMED(Search)
NAMED(start_search)(NAMED(Tail) goal, bool was_complemented, T mean, T variance, T skew, T most) {
  const T z = (goal.lower ? 1 : -1) * NAMED(normal_quantile)(goal.log_p, true);
  const T guess = rint(mean + sqrt(variance) * z + skew * (z * z - 1) / 6);
  const T at = fmax((T)0, fmin(guess, fmin(most - 1, most * (1 - REAL_EPSILON))));
  // A probability that is a count's own, but for rounding, must give that count.
  T slack = REAL_EPSILON * (BY_TYPE(16, 64) - BY_TYPE(4, 16) * goal.log_p);
  if (was_complemented) slack += REAL_EPSILON / 4 * exp(-goal.log_p);
  goal.log_p += goal.lower ? -slack : slack;
  const NAMED(Search) search = {-1, most, at, ceil(fmax((T)1, at * REAL_EPSILON)), goal};
  return search;
}

bool NAMED(is_open)(NAMED(Search) search) {
  return search.low < search.at && search.at < search.high;
}

// `log_p` is the goal's tail at the count `at`.
NAMED(Search) NAMED(narrowed)(NAMED(Search) search, T log_p) {
  const bool reached = search.goal.lower ? log_p >= search.goal.log_p : log_p <= search.goal.log_p;
  if (reached) {
    search.high = search.at;
  } else {
    search.low = search.at;
  }
  search.at += reached ? -search.step : search.step;
  search.step *= 2;
  if (!NAMED(is_open)(search)) search.at = floor(HALF * search.low + HALF * search.high);
  return search;
}
