// The Poisson quantile.

#include "special/real_type.cl"

OUT_OF_LINE T NAMED(qpois)(T p, T mean, bool lower, bool logged) {
  const NAMED(Tail) goal = NAMED(smaller_tail)(p, lower, logged);
  if (mean < 0 || isinf(mean) || isnan(goal.log_p)) return NAN;
  if (mean == 0) return 0;
  if (isinf(goal.log_p)) return goal.lower ? 0 : INFINITY;
  NAMED(Search)
  search = NAMED(start_search)(goal, !logged && goal.lower != lower, mean, mean, 1, REAL_MAX);
  for (int probe = 0; probe < MOST_PROBES && NAMED(is_open)(search); ++probe) {
    search = NAMED(narrowed)(search, NAMED(ppois)(search.at, mean, goal.lower, true));
  }
  return search.high;
}
