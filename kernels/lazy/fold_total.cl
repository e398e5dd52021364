// SUM, MEAN, DOT and PROD, for fold_step.cl. DOT is a SUM that adds up each CHUNK plainly.

#include "lazy/totals.cl"

typedef struct {
  Total total;
#if defined(MEAN) && SKIPS_MISSING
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
#if defined(MEAN) && SKIPS_MISSING
  a.count += b.count;
#endif
  return a;
}

INLINE State with_value(State state, VALUE value) {
  State one = {total_of(value)};
#if defined(MEAN) && SKIPS_MISSING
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
#if defined(MEAN) && SKIPS_MISSING
  quick.count += count;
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

#if HAS_NEIGHBOURS && !(defined(MEAN) && SKIPS_MISSING)
#define POOLS_QUICKLY
INLINE bool pooled_quickly(State* state, Lane lane, int distance) {
  Total sum = state->total;
  if (sum.exponent != 0) sum.error = NAN;
  EACH_DISTANCE(distance) {
    Total other = sum;
    SHUFFLE(VALUE, other.value, "bfly", apart);
    SHUFFLE(VALUE, other.error, "bfly", apart);
    sum = plain_sum(sum, other);
  }
  state->total = sum;
  return IS_FINITE(sum.error);
}
#endif

#else

INLINE State with_batch(State state, const VALUE* values, Batch batch) {
  EACH_SLOT if (IS_FILLED) state = with_value(state, values[slot]);
  return state;
}

#endif

INLINE OUTPUT finished(State state, long length) {
#if defined(MEAN) && SKIPS_MISSING
  length = state.count;
#endif
#if R_RULES
  if (state.total.missing & SAW_NA) return NA(VALUE);
#endif
  VALUE value = UNSCALED(state.total);
#if defined(MEAN) && FLOATING && !COMPLEX
  value = DIVIDE(VALUE, value, (VALUE)length);
#elif defined(MEAN)
  value /= (PART)length;
#endif
  return SCALED(value, state.total.exponent);
}
