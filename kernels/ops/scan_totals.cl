// How running results combine. One of SUM, PROD, MIN and MAX is defined.

#include "ops/totals.cl"

INLINE Total joined(Total before, Total next) {
#if R_RULES || defined(MIN) || defined(MAX)
  if (IS_MISSING(before.value)) return before;
  if (IS_MISSING(next.value)) return next;
#endif
#if defined(MIN)
  return next.value < before.value ? next : before;
#elif defined(MAX)
  return next.value > before.value ? next : before;
#else
  return combined_totals(before, next);
#endif
}

INLINE VALUE value_of(Total total) {
  return IS_MISSING(total.value) ? total.value : SCALED(UNSCALED(total), total.exponent);
}

// The step of the last pass. NumPy's own rounds at each element, and R's has a long double.
INLINE Total advanced(Total running, VALUE next) {
#if FLOATING && !R_RULES && defined(SUM)
  return total_of(value_of(running) + next);
#else
  return joined(running, total_of(next));
#endif
}
