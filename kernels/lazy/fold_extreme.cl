// MIN and MAX, for fold_step.cl. ALL and ANY are the same, over 0 and 1.

typedef struct {
  VALUE best;  // Never a missing value.
  int saw;
} State;

INLINE bool beats(VALUE a, VALUE b) {
#if defined(MIN) || defined(ALL)
  return a < b;
#else
  return a > b;
#endif
}

INLINE State nothing(void) {
#if defined(ANY) || defined(ALL)
  const VALUE highest = 1, lowest = 0;
#elif FLOATING
  const VALUE highest = INFINITY, lowest = -INFINITY;
#else
  const VALUE highest = ULONG_MAX >> (64 - 8 * sizeof(VALUE) + ((VALUE)-1 < 0)), lowest = ~highest;
#endif
  const State state = {beats(highest, lowest) ? lowest : highest, 0};
  return state;
}

INLINE State merged(State a, State b) {
  if (beats(b.best, a.best)) a.best = b.best;
  a.saw |= b.saw;
  return a;
}

INLINE State with_batch(State state, const VALUE* values, Batch batch) {
  EACH_SLOT {
    const VALUE value = values[slot];
    // A NaN beats nothing.
    if (beats(value, state.best) && (FLOATING || !IS_MISSING(value))) state.best = value;
#if SKIPS_MISSING
    if (!IS_MISSING(value)) state.saw = SAW_NUMBER;
#else
    if (IS_MISSING(value)) state.saw |= KIND_OF_MISSING(value);
#endif
  }
  if (!SKIPS_MISSING) state.saw |= SAW_NUMBER;
  return state;
}

INLINE OUTPUT finished(State state, long length) {
#if defined(ANY) || defined(ALL)
  if (state.best != nothing().best) return state.best;
#else
  if (state.saw == 0) return OF_NOTHING;
#endif
#if R_RULES
  if (state.saw & SAW_NA) return NA(VALUE);
#endif
#if FLOATING
  if (state.saw & SAW_NAN) return NAN;
#endif
  return state.best;
}
