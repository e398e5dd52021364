// The binomial quantile.

#include "special/real_type.cl"

OUT_OF_LINE T NAMED(qbinom)(T p, T size, T chance, bool lower, bool logged) {
  const NAMED(Tail) goal = NAMED(smaller_tail)(p, lower, logged);
  const T n = rint(size);
  if (chance < 0 || chance > 1 || n < 0 || isinf(n) || isnan(goal.log_p)) return NAN;
  if (isinf(goal.log_p)) return goal.lower ? 0 : n;
  if (chance == 0 || chance == 1) return n * chance;
  NAMED(Search)
  search = NAMED(start_search)(goal, !logged && goal.lower != lower, n * chance,
                               n * chance * (1 - chance), 1 - 2 * chance, n);
  for (int probe = 0; probe < MOST_PROBES && NAMED(is_open)(search); ++probe) {
    search = NAMED(narrowed)(search, NAMED(pbinom)(search.at, n, chance, goal.lower, true));
  }
  return search.high;
}
