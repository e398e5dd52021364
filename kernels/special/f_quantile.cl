// The F quantile, which is a gamma one if either parameter is infinite.

#include "special/real_type.cl"

T NAMED(qf)(T p, T df1, T df2, bool lower, bool logged) {
  NAMED(Tail) goal = NAMED(smaller_tail)(p, lower, logged);
  if (df1 <= 0 || df2 <= 0 || isnan(goal.log_p)) return NAN;
  if (isinf(goal.log_p)) return goal.lower ? 0 : INFINITY;
  if (isinf(df1) && isinf(df2)) return 1;
  if (isinf(df1) || isinf(df2)) {
    const T shape = fmin(df1, df2) / 2;
    if (isinf(df1)) goal.lower = !goal.lower;
    const T x = NAMED(gamma_quantile)(shape, goal);
    return isinf(df1) ? shape / x : x / shape;
  }
  const NAMED(Split) at = NAMED(beta_quantile)(df1 / 2, df2 / 2, goal);
  if (fmin(at.x, at.y) >= REAL_MIN && isnormal(df2 / df1)) return at.x / at.y * (df2 / df1);
  return exp(at.log_x - at.log_y + log(df2) - log(df1));
}
