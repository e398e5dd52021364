// The functions of one reduction of a pass, which reduces VALUEs to an OUTPUT. One of SUM, MEAN,
// DOT, PROD, MIN, MAX, ANY, ALL, ARGMIN, ARGMAX, VARIANCE and NORM is defined. Its file defines a
// State, and:
//
//   nothing()                         the state of no elements
//   with_batch(state, values, batch)  the same with further elements
//   merged(a, b)                      the state of both's elements
//   finished(state, length)           the result, for a line of that length
//
// It may also define POOLS_QUICKLY and pooled_quickly(&state, lane, distance), by which neighbours
// merge their states with few exchanges. That returns false to the lanes of an unusual line.

#define IS_SKIPPED(x) (SKIPS_MISSING ? IS_MISSING(x) : false)
#define COUNTS (slot / CHUNK == chunk && IS_FILLED && !IS_SKIPPED(values[slot]))
#define KIND_OF_MISSING(x) (IS_R_NA(x) ? SAW_NA : SAW_NAN)

#if defined(SUM) || defined(MEAN) || defined(DOT) || defined(PROD)
#include "lazy/fold_total.cl"
#else
#include "lazy/missing.cl"
#if defined(VARIANCE)
#include "lazy/fold_variance.cl"
#elif defined(NORM)
#include "lazy/fold_norm.cl"
#elif defined(ARGMIN) || defined(ARGMAX)
#include "lazy/fold_position.cl"
#else
#include "lazy/fold_extreme.cl"
#endif
#endif

typedef char PASTE(state_fits, STEP)[sizeof(State) <= ROOMS_TO_A_STATE * sizeof(Room) ? 1 : -1];

// Gives lane 0 the state of all the lanes of its line. That of a part is left in `partials`, where
// this is reduction number `number`.
INLINE State pooled(State state, Lane lane, local Room* room, global Room* partials, int number) {
  global State* parts =
      (global State*)(partials + number * lane.lines * lane.parts * ROOMS_TO_A_STATE) +
      lane.line * lane.parts;
  if (lane.merges && lane.has_line) {
    TAIL_LOOP for (int part = lane.number; part < lane.parts; part += 1 << lane.bits) {
      state = merged(state, parts[part]);
    }
  }
#if GROUP > 1
  local State* mine = (local State*)room + get_local_id(0);
  int distance = (1 << lane.bits) / 2;
  TAIL_LOOP for (; distance >= NEIGHBOURS(lane); distance /= 2) {
    if (lane.number >= distance && lane.number < 2 * distance) *mine = state;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane.number < distance) state = merged(state, mine[distance * lane.spacing]);
  }
#if HAS_NEIGHBOURS
  if (lane.spacing == 1 && lane.number < 32 && distance > 0) {
    State quick = state;
#if defined(POOLS_QUICKLY)
    const bool is_usual = pooled_quickly(&quick, lane, distance);
    if (all_neighbours(is_usual)) distance = 0;
#else
    const bool is_usual = false;
#endif
    TAIL_LOOP for (; distance > 0; distance /= 2) {
      State other = state;
      SHUFFLE(State, other, "down", distance);
      state = merged(state, other);
    }
    if (is_usual) state = quick;
  }
#endif
  if (!IS_AMONG_NEIGHBOURS(lane)) barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (lane.parts > 1 && !lane.merges && lane.has_line && lane.number == 0) parts[lane.part] = state;
  return state;
}

// Gives every lane of a line the value of lane 0.
INLINE OUTPUT shared_out(OUTPUT value, Lane lane, local Room* room) {
#if GROUP > 1
  const int item = get_local_id(0) - lane.number * lane.spacing;
  if (IS_AMONG_NEIGHBOURS(lane)) {
    SHUFFLE(OUTPUT, value, "idx", item % 32);
    return value;
  }
  local OUTPUT* first = (local OUTPUT*)room + item;
  if (lane.number == 0) *first = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = *first;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return value;
}

#undef POOLS_QUICKLY
#undef STEP
#undef OUTPUT
#undef SKIPS_MISSING
#undef OF_NOTHING
#undef VALUE
#undef PART
#undef FLOATING
#undef COMPLEX
#undef R_RULES
#undef ONE
#undef PLUS
#undef TIMES
#undef IS_MISSING
#undef IS_R_NA
#undef IS_FINITE
#undef MAGNITUDE
#undef UNSCALED
#undef SCALED
