// The F distribution function, which is a gamma one if either parameter is infinite.

#include "special/real_type.cl"

T NAMED(pf)(T x, T df1, T df2, bool lower, bool logged) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (x <= 0 || isinf(x)) return NAMED(certainty)((x > 0) == lower, logged);
  if (isinf(df1) && isinf(df2)) {
    return x == 1 ? (logged ? -LOG_2 : HALF) : NAMED(certainty)((x > 1) == lower, logged);
  }
  if (isinf(df1) || isinf(df2)) {
    const bool inverts = isinf(df1);
    return NAMED(pchisq)(inverts ? df2 / x : x * df1, fmin(df1, df2), lower != inverts, logged);
  }
  const NAMED(Split) at = NAMED(split_by_odds)(x * df1 / df2, log(x) + log(df1) - log(df2));
  return NAMED(probability)(NAMED(beta_tail)(df1 / 2, df2 / 2, at), lower, logged);
}
