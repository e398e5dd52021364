// One pass of a stable radix sort: moves keys of type KEY, and with POSITIONS their positions, into
// the order of one 8-bit digit. A group takes a tile of GROUP * BATCH keys. `counts` holds each
// tile's count of each digit, digit by digit; between the two kernels it becomes their running sum.

#include "ops/bits.cl"

#define DIGITS 256
#define TILE (GROUP * BATCH)
#define DIGIT_OF(key) ((uint)((key) >> shift) & (DIGITS - 1))
#define TILES ((count + TILE - 1) / TILE)
#define FOR_MY_DIGITS for (int digit = get_local_id(0); digit < DIGITS; digit += GROUP)

GROUP_KERNEL(GROUP)
void count_digits(uint first_group, global const KEY* keys, long count, int shift,
                  global COUNT* counts) {
  local uint tally[DIGITS];
  const long first = (long)GROUP_ID * TILE;
  const int size = min(count - first, (long)TILE);
  FOR_MY_DIGITS tally[digit] = 0;
#if GROUP == 1
  for (int i = 0; i < size; ++i) ++tally[DIGIT_OF(keys[first + i])];
#else
  KEY mine[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) {
    mine[i] = keys[first + min(i * GROUP + (int)get_local_id(0), size - 1)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < BATCH; ++i) {
    if (i * GROUP + get_local_id(0) < size) atomic_inc(&tally[DIGIT_OF(mine[i])]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  FOR_MY_DIGITS counts[digit * TILES + GROUP_ID] = tally[digit];
}

// Where a tile's first key with a digit goes.
INLINE long destination_of(int digit, long tile, long count, global const COUNT* counts) {
  const long entry = digit * TILES + tile;
  return entry == 0 ? 0 : counts[entry - 1];
}

#define MOVE_PARAMETERS                                                         \
  global const KEY *keys, global const COUNT *positions, long count, int shift, \
      global const COUNT *counts, global KEY *sorted_keys, global COUNT *sorted_positions

#if GROUP == 1

GROUP_KERNEL(1) void move_keys(uint first_group, MOVE_PARAMETERS) {
  long next[DIGITS];
  FOR_MY_DIGITS next[digit] = destination_of(digit, GROUP_ID, count, counts);
  const long first = (long)GROUP_ID * TILE;
  for (long i = first; i < min(count, first + TILE); ++i) {
    const long to = next[DIGIT_OF(keys[i])]++;
    sorted_keys[to] = keys[i];
    if (POSITIONS) sorted_positions[to] = positions[i];
  }
}

#else

// Teams of 32 items rank consecutive keys. On NVIDIA a team is a warp, which has a cheap barrier.
#define TEAMS (GROUP / 32)
#if WARPS
#define TEAM_BARRIER asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define TEAM_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#endif

// How many earlier keys of this team have the digit. `voters` is zero before and after.
INLINE uint rank_in_team(uint digit, int lane, local uint* voters, local ushort* seen) {
  atomic_or(&voters[digit], 1u << lane);
  TEAM_BARRIER;
  const uint alike = voters[digit];
  const uint rank = seen[digit] + bits_set(alike & ((1u << lane) - 1));
  TEAM_BARRIER;
  if (alike >> lane == 1) {
    voters[digit] = 0;
    seen[digit] = rank + 1;
  }
  TEAM_BARRIER;
  return rank;
}

// The tile is sorted in local memory first, so that writes to global memory come in runs.
GROUP_KERNEL(GROUP) void move_keys(uint first_group, MOVE_PARAMETERS) {
  local ulong staged[TILE];
  local ushort seen[TEAMS][DIGITS];
  local ushort totals[DIGITS];
  local ushort subtotals[16];
  local long shifts[DIGITS];
  local uint* voters = (local uint*)staged;
  const int item = get_local_id(0);
  const int team = item / 32;
  const long first = (long)GROUP_ID * TILE;
  const int size = min(count - first, (long)TILE);
  const int my_first = team * 32 * BATCH + item % 32;

  // Past the end are the largest keys, which stay last.
  KEY mine[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) {
    mine[i] = my_first + 32 * i < size ? keys[first + my_first + 32 * i] : ~(KEY)0;
  }
  FOR_MY_DIGITS {
    UNROLL for (int t = 0; t < TEAMS; ++t) voters[t * DIGITS + digit] = seen[t][digit] = 0;
    shifts[digit] = destination_of(digit, GROUP_ID, count, counts);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  ushort places[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) {
    places[i] = rank_in_team(DIGIT_OF(mine[i]), item % 32, voters + team * DIGITS, seen[team]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Turn the teams' counts into their starts in the sorted tile.
  FOR_MY_DIGITS {
    ushort total = 0;
    UNROLL for (int t = 0; t < TEAMS; ++t) total += seen[t][digit];
    totals[digit] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 16) {
    ushort sum = 0;
    UNROLL for (int digit = 16 * item; digit < 16 * item + 16; ++digit) {
      const ushort total = totals[digit];
      totals[digit] = sum;
      sum += total;
    }
    subtotals[item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_MY_DIGITS {
    ushort start = totals[digit];
    for (int part = 0; part < digit / 16; ++part) start += subtotals[part];
    shifts[digit] -= start;
    UNROLL for (int t = 0; t < TEAMS; ++t) {
      const ushort in_team = seen[t][digit];
      seen[t][digit] = start;
      start += in_team;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL for (int i = 0; i < BATCH; ++i) {
    places[i] += seen[team][DIGIT_OF(mine[i])];
    staged[places[i]] = mine[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uchar digits[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) {
    const int place = i * GROUP + item;
    digits[i] = DIGIT_OF(staged[place]);
    if (place < size) sorted_keys[shifts[digits[i]] + place] = staged[place];
  }
#if POSITIONS
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < BATCH; ++i) {
    if (my_first + 32 * i < size) staged[places[i]] = positions[first + my_first + 32 * i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < BATCH; ++i) {
    const int place = i * GROUP + item;
    if (place < size) sorted_positions[shifts[digits[i]] + place] = staged[place];
  }
#endif
}

#endif
