// The beta and t quantiles. The lower tail is solved in log(x), and the upper one is its mirror.

#include "special/real_type.cl"

NAMED(Split) NAMED(split_by_log_odds)(T log_odds) {
  return NAMED(split_by_odds)(exp(log_odds), log_odds);
}

NAMED(Split) NAMED(lower_beta_quantile)(T a, T b, T log_p) {
  // Each tail is below a power of the odds, and is that to rounding far enough out.
  const T least = (log_p + NAMED(log_scaled_beta)(a, b)) / a;
  const T most = -(NAMED(log_complement)(log_p) + NAMED(log_scaled_beta)(b, a)) / b;
  const T far = log1p((a + b) / fmin(a, b) * fmin(fmin(a, b), (T)1)) - log(REAL_EPSILON);
  if (least < -far || most > far) return NAMED(split_by_log_odds)(least < -far ? least : most);
  // For b < 1 the tail is convex, and must be approached from above. Otherwise `least` bounds
  // log(x).
  T log_odds = b < 1 ? most : least - NAMED(log_complement)(fmin(least, -REAL_MIN));
  NAMED(Split) at = NAMED(split_by_log_odds)(log_odds);
  if (a >= 1 && b >= 1) {
    const T shift = NAMED(normal_quantile)(log_p, true) * sqrt(1 / a + 1 / b);
    const T normal = log(a) - log(b) + shift;
    if (normal > log_odds || shift > -1) at = NAMED(split_by_odds)(a / b * exp(shift), normal);
    if (shift * shift + 1 / a + 1 / b < REAL_EPSILON) return at;
  }
  const NAMED(Tail) goal = {log_p, true, 0};
  for (int turn = 0; turn < MOST_NEWTON_STEPS; ++turn) {
    const NAMED(Step) step = NAMED(newton_step)(NAMED(beta_tail)(a, b, at), goal);
    const T change = step.size * at.y;
    const T x = at.x * exp(change), y = at.y - at.x * expm1(change);
    if (x < REAL_MIN) {
      at = NAMED(split_by_log_odds)(at.log_x + change);
    } else {
      at = x <= HALF ? NAMED(split_at)(x) : NAMED(mirrored)(NAMED(split_at)(y));
    }
    if (step.is_last) break;
  }
  return at;
}

OUT_OF_LINE NAMED(Split) NAMED(beta_quantile)(T a, T b, NAMED(Tail) goal) {
  const NAMED(Split) at =
      NAMED(lower_beta_quantile)(goal.lower ? a : b, goal.lower ? b : a, goal.log_p);
  return goal.lower ? at : NAMED(mirrored)(at);
}

T NAMED(qbeta)(T p, T a, T b, bool lower, bool logged) {
  const NAMED(Tail) goal = NAMED(smaller_tail)(p, lower, logged);
  if (a < 0 || b < 0 || isnan(goal.log_p)) return NAN;
  if (isinf(goal.log_p)) return !goal.lower;
  if (a == b && (isinf(a) || p == (logged ? -LOG_2 : HALF))) return HALF;
  if (a == 0 || b == 0 || isinf(a) || isinf(b)) return a == b ? !goal.lower : a > b;
  return NAMED(beta_quantile)(a, b, goal).x;
}

T NAMED(qt)(T p, T df, bool lower, bool logged) {
  NAMED(Tail) goal = NAMED(smaller_tail)(p, lower, logged);
  const T sign = goal.lower ? -1 : 1;
  if (isinf(goal.log_p)) return sign * INFINITY;
  if (df <= 0 || isnan(goal.log_p)) return NAN;
  if (df * REAL_EPSILON > 1 - goal.log_p) return NAMED(qnorm)(p, 0, 1, lower, logged);
  // The probability of a smaller size than the quantile's.
  const T within = fabs(logged ? expm1(p + LOG_2) : 2 * p - 1);
  if (within == 0) return 0;
  goal.lower = within < HALF;
  goal.log_p = goal.lower ? log(within) : goal.log_p + LOG_2;
  const NAMED(Split) at = NAMED(beta_quantile)(HALF, df / 2, goal);
  if (fmin(at.x, at.y) < REAL_MIN) return sign * exp(HALF * (log(df) + at.log_x - at.log_y));
  return sign * sqrt(df) * sqrt(at.x / at.y);
}
