// Reduces `element` over the first REDUCED_RANK axes of its index; the other axes are kept.
// One of SUM, MEAN, PROD, MIN, MAX, ARGMIN, ARGMAX, ANY and ALL is defined.
//
// A group's items form 2^lane_bits lanes for each of several results, and each result's elements
// are cut into `parts`. The order of operations depends on the shape alone, so results repeat.

#include "ops/totals.cl"

#define SAW_NAN 1
#define SAW_NA 2
#define IS_FLOATING_SUM (FLOATING && SUMS)
#if defined(SUM) || defined(MEAN)
#define SUMS 1
#else
#define SUMS 0
#endif

typedef struct {
  Total total;
  long count;  // Elements so far, or for ARGMIN and ARGMAX the best position plus one.
} State;
CHECK_FITS(State, STATE_BYTES);

INLINE State nothing(void) {
  State state = {total_of((VALUE)(0)), 0};
#if defined(PROD) || defined(ALL)
  state.total.value = ONE;
#endif
  return state;
}

// With `in_range`, a floating sum is taken not to overflow, which saves a test for each element.
INLINE State merged(State a, State b, const bool in_range) {
  a.total.missing |= b.total.missing;
#if IS_FLOATING_SUM
  a.total = in_range ? plain_sum(a.total, b.total) : combined_totals(a.total, b.total);
#elif SUMS || defined(PROD)
  a.total = combined_totals(a.total, b.total);
#elif defined(ANY)
  a.total.value |= b.total.value;
#elif defined(ALL)
  a.total.value &= b.total.value;
#else
#if defined(MIN) || defined(ARGMIN)
  const bool better = b.total.value < a.total.value;
#else
  const bool better = b.total.value > a.total.value;
#endif
#if defined(MIN) || defined(MAX)
  if (b.count != 0 && (a.count == 0 || better)) a.total.value = b.total.value;
#else
  // A NaN that was not skipped beats every number.
  const bool tied =
      b.total.value == a.total.value || (IS_MISSING(a.total.value) && IS_MISSING(b.total.value));
  if (b.count != 0 &&
      (a.count == 0 || (tied ? b.count < a.count : better || IS_MISSING(b.total.value)))) {
    a.total.value = b.total.value;
    a.count = b.count;
  }
  return a;
#endif
#endif
  a.count += b.count;
  return a;
}

INLINE State with_element(State state, VALUE value, long position, int skip_missing,
                          const bool in_range) {
  State one = {total_of(value), 1};
#if defined(ARGMIN) || defined(ARGMAX)
  one.count = position + 1;
#endif
  if (IS_MISSING(value)) {
    const int missing = skip_missing ? 0 : IS_R_NA(value) ? SAW_NA : SAW_NAN;
#if defined(ANY) || defined(ALL)
    one = nothing();
#else
    if (skip_missing) one = nothing();
#endif
    one.total.missing = missing;
  }
  return merged(state, one, in_range);
}

INLINE OUTPUT finished(State state) {
#if defined(ARGMIN) || defined(ARGMAX)
  return state.count - 1;
#else
  state.total.value = UNSCALED(state.total);
#if defined(MEAN) && FLOATING && !COMPLEX
  state.total.value = DIVIDE(VALUE, state.total.value, (VALUE)state.count);
#elif defined(MEAN)
  state.total.value /= (PART)state.count;
#endif
  state.total.value = SCALED(state.total.value, state.total.exponent);
#if defined(ANY) || defined(ALL)
  if (state.total.value != nothing().total.value) return state.total.value;
#endif
#if R_RULES
  if (state.total.missing & SAW_NA) return NA(VALUE);
#endif
#if defined(MIN) || defined(MAX)
  if (state.count == 0) return OF_NOTHING;
#if FLOATING
  if (state.total.missing) return NAN;
#endif
#endif
  return state.total.value;
#endif
}

// Leaves the merged state of all lanes in lane 0. Neighbouring lanes are `spacing` items apart.
INLINE State across_lanes(State state, local State* shared, int lane, int lanes, int spacing) {
#if GROUP > 1
  const int item = get_local_id(0);
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    if (lane >= distance && lane < 2 * distance) shared[item] = state;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) state = merged(state, shared[item + distance * spacing], false);
  }
#endif
  return state;
}

GROUP_KERNEL(GROUP)
void reduce(uint first_group, global OUTPUT* out, global State* partials, Extents extent,
            long results, long length, long part_length, uint parts, uint groups_per_part,
            int lane_bits, int lanes_are_adjacent, int skip_missing OPERAND_PARAMETERS) {
  local State shared[GROUP];
  const int item = get_local_id(0);
  const int lanes = 1 << lane_bits;
  const int results_per_group = GROUP >> lane_bits;
  const int lane = lanes_are_adjacent ? item & (lanes - 1) : item / results_per_group;
  const uint part = GROUP_ID / groups_per_part;
  const long result = (long)(GROUP_ID % groups_per_part) * results_per_group +
                      (lanes_are_adjacent ? item >> lane_bits : item % results_per_group);

  State state = nothing();
  if (result < results) {
    long index[RANK];
    unravel(result, extent, REDUCED_RANK, RANK - 1, index);
    const long end = min(length, (part + 1) * part_length);
    long position = part * part_length + lane;
#if GROUP > 1
    for (; position + (BATCH - 1) * lanes < end; position += BATCH * lanes) {
      VALUE values[BATCH];
      UNROLL for (int i = 0; i < BATCH; ++i) {
        unravel(position + i * lanes, extent, 0, REDUCED_RANK - 1, index);
        values[i] = element(index OPERANDS);
      }
      UNROLL for (int i = 0; i < BATCH; ++i) {
        state = with_element(state, values[i], position + i * lanes, skip_missing, true);
      }
    }
#endif
#if IS_FLOATING_SUM
    // After an overflow, the lane starts again with care.
    if (!IS_FINITE(state.total.error) && !state.total.missing) {
      state = nothing();
      position = part * part_length + lane;
    }
#endif
    for (; position < end; position += lanes) {
      unravel(position, extent, 0, REDUCED_RANK - 1, index);
      state = with_element(state, element(index OPERANDS), position, skip_missing, false);
    }
  }

  state = across_lanes(state, shared, lane, lanes, lanes_are_adjacent ? 1 : results_per_group);
  if (lane != 0 || result >= results) return;
  if (parts == 1) {
    out[result] = finished(state);
  } else {
    partials[result * parts + part] = state;
  }
}

GROUP_KERNEL(GROUP)
void merge_parts(uint first_group, global OUTPUT* out, global const State* partials, long results,
                 uint parts, int lane_bits) {
  local State shared[GROUP];
  const int lanes = 1 << lane_bits;
  const int lane = get_local_id(0) & (lanes - 1);
  const long result = ITEM_ID >> lane_bits;
  State state = nothing();
  if (result < results) {
    _Pragma("unroll 4") for (uint part = lane; part < parts; part += lanes) {
      state = merged(state, partials[result * parts + part], false);
    }
  }
  state = across_lanes(state, shared, lane, lanes, 1);
  if (lane == 0 && result < results) out[result] = finished(state);
}
