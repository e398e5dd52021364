// The gamma and chi-squared quantiles. The lower tail is solved in log(x) and the upper one in x.

#include "special/real_type.cl"

OUT_OF_LINE T NAMED(gamma_quantile)(T a, NAMED(Tail) goal) {
  // The lower tail is below x^a / a!, and is that to rounding if x is small.
  T x = fmin(exp((NAMED(log_of_tail)(goal, true) + NAMED(log_factorial)(a)) / a), a + 1);
  if (x < REAL_EPSILON) return x;
  if (a >= 1) {
    // Wilson and Hilferty's cube, within that bound and Chernoff's.
    const T z = (goal.lower ? 1 : -1) * NAMED(normal_quantile)(goal.log_p, true);
    const T root = 1 - 1 / (9 * a) + z / (3 * sqrt(a));
    if (1 + fabs(z) < BY_TYPE(2e-3f, 1e-6) * sqrt(a)) return a * (root * root * root);
    const T most = a + sqrt(2 * a) * sqrt(-goal.log_p) - goal.log_p;
    x = fmax(x, fmin(a * root * root * root, most));
  }
  for (int turn = 0; turn < MOST_NEWTON_STEPS; ++turn) {
    const NAMED(Step) step = NAMED(newton_step)(NAMED(gamma_tail)(a, x), goal);
    x += x * (goal.lower ? expm1(step.size) : step.size);
    if (step.is_last || isinf(x)) break;
  }
  return x;
}

T NAMED(qgamma)(T p, T shape, T scale, bool lower, bool logged) {
  const NAMED(Tail) goal = NAMED(smaller_tail)(p, lower, logged);
  if (isinf(goal.log_p)) return goal.lower ? 0 : INFINITY;
  if (shape < 0 || scale < 0 || isnan(goal.log_p)) return NAN;
  if (shape == 0 || scale == 0) return shape == 0 ? 0 : NAN;
  return scale * (isinf(shape) ? shape : NAMED(gamma_quantile)(shape, goal));
}

T NAMED(qchisq)(T p, T df, bool lower, bool logged) {
  return NAMED(qgamma)(p, df / 2, 2, lower, logged);
}
