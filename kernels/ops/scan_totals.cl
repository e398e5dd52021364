// How running results combine. One of SUM, PROD, MIN and MAX is defined.

#include "lazy/missing.cl"

// NumPy's own running sum rounds at each element. R's has a long double.
#if FLOATING && !R_RULES && defined(SUM)
#define ROUNDS 1
#else
#define ROUNDS 0
#endif

#if ROUNDS && TOTALS_FORM_TREE

// Sums in a tree need no compensation to beat a loop's. But they must not overflow where a loop
// would not, so huge terms are scaled down and summed apart.
typedef struct {
  VALUE value;
  VALUE huge;
} Total;

INLINE Total total_of(VALUE x) {
  const PART limit = ldexp((PART)1, sizeof(PART) == 8 ? 960 : 64);
  const Total total = {fabs(x) < limit ? x : -(VALUE)(0),
                       fabs(x) < limit ? (VALUE)(0) : x * (PART)0x1p-64f};
  return total;
}

INLINE Total joined(Total before, Total next) {
  before.value += next.value;
  before.huge += next.huge;
  return before;
}

INLINE VALUE value_of(Total total) {
  return total.huge == 0 ? total.value
                         : (total.huge + total.value * (PART)0x1p-64f) * (PART)0x1p64f;
}

#else

#include "lazy/totals.cl"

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

#endif

// What the last pass carries from one element to the next.
#if ROUNDS
typedef VALUE Running;
#define running_from(total) value_of(total)
#define started(value) (value)
#define advanced(running, next) ((running) + (next))
#define result_of(running) (running)
#else
typedef Total Running;
#define running_from(total) (total)
#define started(value) total_of(value)
#define advanced(running, next) joined(running, total_of(next))
#define result_of(running) value_of(running)
#endif
