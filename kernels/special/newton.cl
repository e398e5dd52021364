// Quantiles are found by Newton's method on the logarithm of the smaller tail, in a variable in
// which that is concave or convex throughout, so that no step needs a safeguard.

#include "special/real_type.cl"

#define MOST_NEWTON_STEPS 60

typedef struct {
  // In the logarithm of the variable, or of its odds.
  T size;
  int is_last;
} NAMED(Step);

NAMED(Step) NAMED(newton_step)(NAMED(Tail) found, NAMED(Tail) goal) {
  const T log_p = NAMED(log_of_tail)(found, goal.lower);
  const T miss = goal.log_p - log_p;
  NAMED(Step) step;
  step.size = (goal.lower ? miss : -miss) / (found.slope * exp(found.log_p - log_p));
  // A step squares the miss.
  step.is_last =
      !(fabs(miss) > BY_TYPE(1e-4f, 1e-9) * -goal.log_p && fabs(step.size) > REAL_EPSILON);
  if (!isfinite(step.size)) step.size = 0, step.is_last = true;
  return step;
}
