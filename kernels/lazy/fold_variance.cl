// The VARIANCE of reals in one sweep, for fold_step.cl. A few values at a time are centred on their
// own mean, and the pieces are joined as Chan, Golub and LeVeque (1979) do. A mean is kept as one
// of the values and its distance from that, so data far from the origin loses no digits.

typedef struct {
  VALUE pivot;
  VALUE shift;    // From the pivot to the mean.
  VALUE squares;  // Of the deviations from the mean.
  VALUE error;    // What rounding has dropped from those.
  long count;
  int saw;
} State;

INLINE State nothing(void) {
  const State state = {0, 0, 0, 0, 0, 0};
  return state;
}

INLINE State merged(State a, State b) {
  if (a.count == 0) return b;
  if (b.count == 0) return a;
  const VALUE gap = (b.pivot - a.pivot) + (b.shift - a.shift);
  const VALUE move = gap * ((VALUE)b.count / (VALUE)(a.count + b.count));
  const VALUE more = b.squares + gap * move * (VALUE)a.count;
  const VALUE squares = a.squares + more;
  a.error += (fmin(a.squares, more) - (squares - fmax(a.squares, more))) + b.error;
  a.squares = squares;
  a.shift += move;
  a.count += b.count;
  a.saw |= b.saw;
  return a;
}

INLINE State of_chunk(const VALUE* values, Batch batch, int chunk) {
  State state = nothing();
  int count = 0;
  EACH_SLOT if (COUNTS) {
    if (count++ == 0) state.pivot = values[slot];
    state.shift += values[slot] - state.pivot;
  }
  state.count = count;
  state.shift =
      count == CHUNK && 16 % CHUNK == 0 ? state.shift * ((VALUE)1 / CHUNK) : state.shift / count;
  EACH_SLOT if (COUNTS) {
    const VALUE deviation = (values[slot] - state.pivot) - state.shift;
    state.squares += deviation * deviation;
  }
  if (isfinite(state.squares)) return state;
  EACH_SLOT if (COUNTS && !isfinite(values[slot])) state.saw |= KIND_OF_MISSING(values[slot]);
  return state;
}

INLINE State with_batch(State state, const VALUE* values, Batch batch) {
  UNROLL for (int chunk = 0; chunk < BATCH / CHUNK; ++chunk) {
    state = merged(state, of_chunk(values, batch, chunk));
  }
  return state;
}

#if HAS_NEIGHBOURS && !SKIPS_MISSING
#define POOLS_QUICKLY
// All pieces at once: their common mean, and then their squares about that.
INLINE bool pooled_quickly(State* state, Lane lane, int distance) {
  if (lane.merges) return false;
  State all = *state;
  SHUFFLE(VALUE, all.pivot, "idx", ((int)get_local_id(0) - lane.number) % 32);
  const VALUE count = (int)state->count;
  const VALUE shift = count == 0 ? 0 : (state->pivot - all.pivot) + state->shift;
  all.shift = count * shift;
  EACH_DISTANCE(distance) {
    VALUE other = all.shift;
    SHUFFLE(VALUE, other, "bfly", apart);
    all.shift += other;
  }
  all.count = lane.length;
  all.shift /= max(lane.length, 1);
  all.squares += all.error + count * (shift - all.shift) * (shift - all.shift);
  all.error = 0;
  EACH_DISTANCE(distance) {
    VALUE other = all.squares;
    SHUFFLE(VALUE, other, "bfly", apart);
    all.squares += other;
  }
  *state = all;
  return isfinite(all.squares);
}
#endif

INLINE OUTPUT finished(State state, long length, VALUE correction) {
#if R_RULES
  if (state.saw & SAW_NA) return NA(VALUE);
#endif
  if (state.saw || state.count == 0) return NAN;
  // Finite values can have given anything else only by overflow.
  const VALUE squares = isfinite(state.squares) ? state.squares + state.error : INFINITY;
  return DIVIDE(VALUE, squares, fmax((VALUE)state.count - correction, (VALUE)0));
}
