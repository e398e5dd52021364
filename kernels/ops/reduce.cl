// Reduces `element` over the first REDUCED_RANK axes of its index; the other axes are kept.
// One of SUM, MEAN, PROD, MIN, MAX, ARGMIN, ARGMAX, ANY and ALL is defined.
//
// A group's items form 2^lane_bits lanes for each of several results, and each result's elements
// are cut into `parts`. The order of operations depends on the shape alone, so results repeat.

#include "lazy/missing.cl"

#define SAW_NAN 1
#define SAW_NA 2

typedef struct {
  VALUE value;
  VALUE error;  // What rounding has dropped from a floating sum.
  long count;   // Elements taken, or for ARGMIN and ARGMAX the best position plus one.
  int missing;
} State;

INLINE State nothing(void) {
  State state = {(VALUE)(0), (VALUE)(0), 0, 0};
#if defined(PROD) || defined(ALL)
  state.value = ONE;
#endif
  return state;
}

INLINE State merged(State a, State b) {
  a.missing |= b.missing;
#if defined(SUM) || defined(MEAN)
  const VALUE sum = PLUS(a.value, b.value);
#if FLOATING
  // Knuth's two-sum finds the rounding error exactly.
  const VALUE b_taken = sum - a.value;
  a.error += ((a.value - (sum - b_taken)) + (b.value - b_taken)) + b.error;
#endif
  a.value = sum;
#elif defined(PROD)
  a.value = TIMES(a.value, b.value);
#elif defined(ANY)
  a.value |= b.value;
#elif defined(ALL)
  a.value &= b.value;
#else
#if defined(MIN) || defined(ARGMIN)
  const bool better = b.value < a.value;
#else
  const bool better = b.value > a.value;
#endif
#if defined(MIN) || defined(MAX)
  if (b.count != 0 && (a.count == 0 || better)) a.value = b.value;
#else
  // A NaN that was not skipped beats every number.
  const bool tied = b.value == a.value || (IS_MISSING(a.value) && IS_MISSING(b.value));
  if (b.count != 0 &&
      (a.count == 0 || (tied ? b.count < a.count : better || IS_MISSING(b.value)))) {
    a.value = b.value;
    a.count = b.count;
  }
  return a;
#endif
#endif
  a.count += b.count;
  return a;
}

INLINE State with_element(State state, VALUE value, long position, int skip_missing) {
  State one = {value, (VALUE)(0), 1, 0};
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
    one.missing = missing;
  }
  return merged(state, one);
}

INLINE OUTPUT finished(State state) {
#if defined(ARGMIN) || defined(ARGMAX)
  return state.count - 1;
#else
#if FLOATING && (defined(SUM) || defined(MEAN))
  // An infinite sum leaves a NaN error.
  state.value += isfinite(state.error) ? state.error : (VALUE)(0);
#endif
#ifdef MEAN
  state.value /= (PART)state.count;
#endif
#if defined(ANY) || defined(ALL)
  if (state.value != nothing().value) return state.value;
#endif
#if R_RULES
  if (state.missing & SAW_NA) return NA(VALUE);
#endif
#if defined(MIN) || defined(MAX)
  if (state.count == 0) return OF_NOTHING;
#if FLOATING
  if (state.missing) return NAN;
#endif
#endif
  return state.value;
#endif
}

// Leaves the merged state of all lanes in lane 0. Neighbouring lanes are `spacing` items apart.
INLINE State across_lanes(State state, local State* shared, int lane, int lanes, int spacing) {
#if GROUP > 1
  const int item = get_local_id(0);
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    if (lane >= distance && lane < 2 * distance) shared[item] = state;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) state = merged(state, shared[item + distance * spacing]);
  }
#endif
  return state;
}

GROUP_KERNEL(GROUP)
void reduce(global OUTPUT* out, global State* partials, Extents extent, long results, long length,
            long part_length, uint parts, int lane_bits, int lanes_are_adjacent,
            int skip_missing OPERAND_PARAMETERS) {
  local State shared[GROUP];
  const int item = get_local_id(0);
  const int lanes = 1 << lane_bits;
  const int results_per_group = GROUP >> lane_bits;
  const int lane = lanes_are_adjacent ? item & (lanes - 1) : item / results_per_group;
  const uint groups_per_part = (uint)get_num_groups(0) / parts;
  const uint part = (uint)get_group_id(0) / groups_per_part;
  const long result = (long)((uint)get_group_id(0) % groups_per_part) * results_per_group +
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
        state = with_element(state, values[i], position + i * lanes, skip_missing);
      }
    }
#endif
    for (; position < end; position += lanes) {
      unravel(position, extent, 0, REDUCED_RANK - 1, index);
      state = with_element(state, element(index OPERANDS), position, skip_missing);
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
void merge_parts(global OUTPUT* out, global const State* partials, long results, uint parts,
                 int lane_bits) {
  local State shared[GROUP];
  const int lanes = 1 << lane_bits;
  const int lane = get_local_id(0) & (lanes - 1);
  const long result = get_global_id(0) >> lane_bits;
  State state = nothing();
  if (result < results) {
    _Pragma("unroll 4") for (uint part = lane; part < parts; part += lanes) {
      state = merged(state, partials[result * parts + part]);
    }
  }
  state = across_lanes(state, shared, lane, lanes, 1);
  if (lane == 0 && result < results) out[result] = finished(state);
}
