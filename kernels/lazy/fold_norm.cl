// The Euclidean NORM of reals in one sweep, for fold_step.cl. As in Blue (1978), values too large
// or too small to square are scaled first, here a few at a time.

// Values whose norm is from 1 / LIMIT to LIMIT need no FACTOR.
#define LIMIT_float 0x1p40f
#define LIMIT_double 0x1p480
#define FACTOR_float 0x1p86f
#define FACTOR_double 0x1p600
#define LIMIT PASTE(LIMIT_, VALUE)
#define FACTOR PASTE(FACTOR_, VALUE)

typedef struct {
  VALUE squares;
  VALUE error;  // What rounding has dropped from those.
  int level;    // The values were divided by FACTOR to this power: -1, 0 or 1.
  int saw;
} State;

INLINE State nothing(void) {
  const State state = {0, 0, -1, 0};
  return state;
}

// What underflows here is far too small to count beside a sum of the higher level.
INLINE State at_level(State state, int level) {
  const VALUE down = level == state.level ? 1 : level == state.level + 1 ? 1 / FACTOR : 0;
  state.squares = state.squares * down * down;
  state.error = state.error * down * down;
  state.level = level;
  return state;
}

INLINE State merged(State a, State b) {
  if (a.level != b.level) {
    a = at_level(a, max(a.level, b.level));
    b = at_level(b, a.level);
  }
  const VALUE squares = a.squares + b.squares;
  a.error += (fmin(a.squares, b.squares) - (squares - fmax(a.squares, b.squares))) + b.error;
  a.squares = squares;
  a.saw |= b.saw;
  return a;
}

INLINE State of_chunk(const VALUE* values, Batch batch, int chunk) {
  State state = {0, 0, 0, 0};
  EACH_SLOT if (COUNTS) state.squares += values[slot] * values[slot];
  if (state.squares >= 1 / (LIMIT * LIMIT) && state.squares <= LIMIT * LIMIT) return state;
  state.level = state.squares < 1 ? -1 : 1;
  const VALUE factor = state.level < 0 ? FACTOR : 1 / FACTOR;
  state.squares = 0;
  EACH_SLOT if (COUNTS) {
    state.squares += (values[slot] * factor) * (values[slot] * factor);
    if (IS_MISSING(values[slot])) state.saw |= KIND_OF_MISSING(values[slot]);
  }
  return state;
}

INLINE State with_batch(State state, const VALUE* values, Batch batch) {
  UNROLL for (int chunk = 0; chunk < BATCH / CHUNK; ++chunk) {
    state = merged(state, of_chunk(values, batch, chunk));
  }
  return state;
}

INLINE OUTPUT finished(State state, long length) {
#if R_RULES
  if (state.saw & SAW_NA) return NA(VALUE);
#endif
  // An infinite sum leaves a NaN error.
  const VALUE root = SQUARE_ROOT(VALUE, state.squares + (isfinite(state.error) ? state.error : 0));
  return root * (state.level == 0 ? 1 : state.level > 0 ? FACTOR : 1 / FACTOR);
}
