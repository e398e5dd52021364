// SUM, MEAN, DOT and PROD, for fold_step.cl. DOT is a SUM that adds up each CHUNK plainly.

#include "lazy/totals.cl"

typedef struct {
  Total total;
#if defined(MEAN)
  long count;
#endif
} State;

INLINE State nothing(void) {
#if defined(PROD)
  const State state = {total_of(ONE)};
#else
  const State state = {total_of((VALUE)(0))};
#endif
  return state;
}

INLINE State merged(State a, State b) {
  a.total.missing |= b.total.missing;
  a.total = combined_totals(a.total, b.total);
#if defined(MEAN)
  a.count += b.count;
#endif
  return a;
}

INLINE State with_value(State state, VALUE value) {
  State one = {total_of(value)};
#if defined(MEAN)
  one.count = 1;
#endif
  if (IS_MISSING(value)) one.total.missing = KIND_OF_MISSING(value);
  return IS_SKIPPED(value) ? state : merged(state, one);
}

#if FLOATING && !defined(PROD)

// One test of the outcome stands for a test of each element for overflow and for NA.
INLINE State with_batch(State state, VALUE* values, Batch batch) {
  State quick = state;
#if defined(DOT)
  UNROLL for (int chunk = 0; chunk < BATCH / CHUNK; ++chunk) {
    VALUE sum = 0;
    EACH_SLOT if (slot / CHUNK == chunk && IS_FILLED) sum += values[slot];
    quick.total = plain_sum(quick.total, total_of(sum));
  }
#else
  int count = 0;
  EACH_SLOT {
    const bool counts = IS_FILLED && !IS_SKIPPED(values[slot]);
    quick.total = plain_sum(quick.total, total_of(counts ? values[slot] : -(VALUE)(0)));
    count += counts;
  }
#endif
#if defined(MEAN)
  quick.count += SKIPS_MISSING ? count : batch.count;
#endif
  if (state.total.exponent == 0 && IS_FINITE(quick.total.error)) return quick;
  TAIL_LOOP for (int i = 0; i < batch.count; ++i) {
#if GROUP > 1
    // Registers cannot be indexed, so the values come to the front in turn.
    state = with_value(state, values[0]);
    UNROLL for (int slot = 1; slot < BATCH; ++slot) values[slot - 1] = values[slot];
#else
    state = with_value(state, values[i]);
#endif
  }
  return state;
}

#else

INLINE State with_batch(State state, const VALUE* values, Batch batch) {
  EACH_SLOT if (IS_FILLED) state = with_value(state, values[slot]);
  return state;
}

#endif

INLINE OUTPUT finished(State state) {
#if R_RULES
  if (state.total.missing & SAW_NA) return NA(VALUE);
#endif
  VALUE value = UNSCALED(state.total);
#if defined(MEAN) && FLOATING && !COMPLEX
  value = DIVIDE(VALUE, value, (VALUE)state.count);
#elif defined(MEAN)
  value /= (PART)state.count;
#endif
  return SCALED(value, state.total.exponent);
}
