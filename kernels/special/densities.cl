// The densities of the gamma and beta families, with R's limits for parameters of 0 and infinity.

#include "special/real_type.cl"

T NAMED(log_dgamma)(T x, T shape, T scale) {
  if (shape < 0 || scale <= 0) return NAN;
  if (x < 0) return -INFINITY;
  if (x == 0) return shape < 1 ? INFINITY : shape > 1 ? -INFINITY : -log(scale);
  const T z = x / scale;
  if (shape == 0 || isinf(shape) || !isfinite(z) || isinf(scale)) return -INFINITY;
  if (shape > 2 && z > 0) return NAMED(log_density)(NAMED(gamma_saddle)(shape, z)) - log(x);
  const T log_z = z < REAL_MIN ? log(x) - log(scale) : log(z);
  return (shape - 1) * log_z - z - NAMED(log_factorial)(shape) + log(shape) - log(scale);
}

T NAMED(log_dchisq)(T x, T df) { return NAMED(log_dgamma)(x, df / 2, 2); }

T NAMED(log_dbeta)(T x, T a, T b) {
  if (a < 0 || b < 0) return NAN;
  if (x < 0 || x > 1) return -INFINITY;
  if (a == 0 || b == 0 || isinf(a) || isinf(b)) {
    const bool has_mass = a != b ? x == (a > b) : a == 0 ? x == 0 || x == 1 : x == HALF;
    return has_mass ? INFINITY : -INFINITY;
  }
  if (x == 0 || x == 1) {
    const T near = x == 0 ? a : b;
    return near < 1 ? INFINITY : near > 1 ? -INFINITY : log(x == 0 ? b : a);
  }
  const NAMED(Split) at = NAMED(split_at)(x);
  if (a <= 2 || b <= 2) return (a - 1) * at.log_x + (b - 1) * at.log_y - NAMED(lbeta)(a, b);
  return NAMED(log_density)(NAMED(beta_saddle)(a, b, at)) - at.log_x - at.log_y;
}

T NAMED(log_dt)(T x, T df) {
  if (df <= 0) return NAN;
  if (isinf(df)) return -LOG_ROOT_2_PI - HALF * x * x;
  const T odds = x / df * x;
  const T decay = odds < REAL_EPSILON
                      ? x * x + odds
                      : (df + 1) * (isinf(odds) ? 2 * log(fabs(x)) - log(df) : log1p(odds));
  return NAMED(log_rising)(df / 2, HALF) - HALF * log(df / 2) - LOG_ROOT_2_PI - HALF * decay;
}

T NAMED(log_df)(T x, T df1, T df2) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (x < 0 || isinf(x)) return -INFINITY;
  if (x == 0) return df1 < 2 ? INFINITY : df1 > 2 ? -INFINITY : 0;
  if (isinf(df1) && isinf(df2)) return x == 1 ? INFINITY : -INFINITY;
  if (isinf(df2)) return NAMED(log_dgamma)(x, df1 / 2, 2 / df1);
  if (isinf(df1)) return NAMED(log_dgamma)(1 / x, df2 / 2, 2 / df2) - 2 * log(x);
  const NAMED(Split) at = NAMED(split_by_odds)(x * df1 / df2, log(x) + log(df1) - log(df2));
  return NAMED(log_density)(NAMED(beta_saddle)(df1 / 2, df2 / 2, at)) - log(x);
}

T NAMED(log_dbinom)(T x, T size, T p) {
  if (p < 0 || p > 1 || size < 0 || !IS_WHOLE(size)) return NAN;
  const T k = rint(x), n = rint(size);
  if (x < 0 || isinf(x) || !IS_WHOLE(x) || k > n) return -INFINITY;
  if (k == 0) return n == 0 || p == 0 ? 0 : n * log1p(-p);
  if (k == n) return n * log(p);
  if (p == 0 || p == 1 || isinf(n)) return -INFINITY;
  const NAMED(Saddle) saddle = NAMED(beta_saddle)(k, n - k, NAMED(split_at)(p));
  return NAMED(log_density)(saddle) - log(saddle.size);
}

T NAMED(log_dpois)(T x, T mean) {
  if (mean < 0) return NAN;
  if (x < 0 || isinf(x) || !IS_WHOLE(x) || isinf(mean)) return -INFINITY;
  const T k = rint(x);
  return k == 0 ? 0 - mean : NAMED(log_density)(NAMED(gamma_saddle)(k, mean)) - log(k);
}

T NAMED(density)(T log_density, bool logged) { return logged ? log_density : exp(log_density); }
