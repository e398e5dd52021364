// ARGMIN and ARGMAX, for fold_step.cl: the first best position, or -1 if there is none.

typedef struct {
  long position;
  VALUE best;
} State;

// A missing value that was not skipped beats every number.
INLINE bool beats(VALUE a, VALUE b) {
#if defined(ARGMIN)
  return !IS_MISSING(b) && (IS_MISSING(a) || a < b);
#else
  return !IS_MISSING(b) && (IS_MISSING(a) || a > b);
#endif
}

INLINE State nothing(void) {
  const State state = {-1, 0};
  return state;
}

INLINE State merged(State a, State b) {
  const bool wins = a.position < 0 || beats(b.best, a.best) ||
                    (b.position < a.position && !beats(a.best, b.best));
  return b.position >= 0 && wins ? b : a;
}

INLINE State with_batch(State state, const VALUE* values, Batch batch) {
  int winner = -1;
  bool is_empty = state.position < 0;
  EACH_SLOT {
    const VALUE value = values[slot];
    if (!IS_SKIPPED(value) && (is_empty || beats(value, state.best))) {
      state.best = value;
      winner = slot;
      is_empty = false;
    }
  }
  if (winner >= 0) state.position = batch.start + PLACE(winner);
  return state;
}

INLINE OUTPUT finished(State state, long length) { return state.position; }
