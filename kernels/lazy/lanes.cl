// How work-items go over lines: the first REDUCED_RANK axes of `index` run along a line, and the
// others number the lines. The order of operations depends on the shape alone, so results repeat.

#include "lazy/sharing.shared.cl"

// The unit of the memory that holds states of any type.
typedef ulong2 Room;

#define SAW_NAN 1
#define SAW_NA 2
#define SAW_NUMBER 4

// One work-item's share: the elements `number`, `number` + 2^bits, ... of `length` from `start`.
typedef struct {
  long line;
  long lines;
  long line_length;
  long start;
  int length;
  int number;
  int bits;
  int spacing;  // Items from one lane of a line to the next.
  int part;
  int parts;
  int merges;
  int has_line;
  int finishes;  // Whether it stores the line's results.
} Lane;

INLINE Lane lane_of(uint group, Sharing sharing) {
  const int item = get_local_id(0);
  const int width = GROUP >> sharing.lane_bits;
  const bool adjacent = sharing.lanes_are_adjacent;
  Lane lane;
  lane.bits = GROUP == 1 ? 0 : sharing.lane_bits;
  lane.number = adjacent ? item & ((1 << lane.bits) - 1) : item >> (31 - clz(width));
  lane.spacing = adjacent ? 1 : width;
  lane.parts = SWEEPS > 1 ? 1 : sharing.parts;
  lane.merges = SWEEPS == 1 && sharing.merges;
  lane.part = lane.parts == 1 ? 0 : group / sharing.groups_per_part;
  lane.lines = sharing.lines;
  lane.line = (long)(group - lane.part * (uint)sharing.groups_per_part) * width +
              (adjacent ? item >> lane.bits : item & (width - 1));
  lane.has_line = lane.line < lane.lines;
  lane.start = lane.part * sharing.part_length;
  lane.line_length = sharing.length;
  lane.length =
      lane.has_line && !lane.merges ? min(sharing.part_length, sharing.length - lane.start) : 0;
  lane.finishes = lane.has_line && lane.number == 0 && (lane.parts == 1 || lane.merges);
  return lane;
}

// Up to BATCH of a lane's elements, `count` in all, `step` apart from position `start` + `at`.
// A pass may put several CHUNKs in a batch, so results must depend on CHUNK alone.
typedef struct {
  long start;
  int at;
  int step;
  int count;
} Batch;

INLINE Batch batch_at(Lane lane, int at) {
  const Batch batch = {lane.start, at, 1 << lane.bits,
                       min(BATCH, (lane.length - at + (1 << lane.bits) - 1) >> lane.bits)};
  return batch;
}

#if KEEPS
#define EACH_BATCH for (Batch batch = batch_at(lane, lane.number); batch.count > 0; batch.count = 0)
#else
#define EACH_BATCH                                                           \
  TAIL_LOOP for (Batch batch = batch_at(lane, lane.number); batch.count > 0; \
                 batch = batch_at(lane, batch.at + BATCH * batch.step))
#endif

// With no branch among them, a GPU has all the loads of a batch in flight together. So there, the
// slots past the end repeat the last element.
#define PLACE(slot) (batch.at + (slot)*batch.step)
#if GROUP > 1
#define EACH_SLOT UNROLL for (int slot = 0; slot < BATCH; ++slot)
#define IS_FILLED (slot == 0 || slot < batch.count)
#define LOCATE_SLOT LOCATE(min(PLACE(slot), PLACE(batch.count - 1)))
#else
#define EACH_SLOT for (int slot = 0; slot < batch.count; ++slot)
#define IS_FILLED true
#define LOCATE_SLOT LOCATE(PLACE(slot))
#endif

// Each array is first moved to the start of the lane's part, so that addresses are quick to find.
#if REDUCED_RANK == 1
#define FIRST_INDEX lane.start
#define LOCATE(place) index[0] = (uint)(place)
#else
#define FIRST_INDEX 0
#define LOCATE(place) unravel(lane.start + (place), extent, 0, REDUCED_RANK - 1, index)
#endif
#define LOCATE_LINE                 \
  long first[RANK] = {FIRST_INDEX}; \
  long index[RANK] = {0};           \
  unravel(lane.has_line ? lane.line : 0, extent, REDUCED_RANK, RANK - 1, first)
#define MOVE(pointer, layout) pointer += address(layout, first), layout.offset = 0
#define MOVE_COUNTER(layout) layout.offset = address(layout, first)

// NVIDIA's 32 neighbouring items exchange values with no barrier.
#if WARPS && GROUP >= 32
#define NEIGHBOURS(lane) ((lane).spacing == 1 ? 32 : 1)
#define SHUFFLE(type, value, how, which)                       \
  {                                                            \
    union {                                                    \
      type whole;                                              \
      uint words[(sizeof(type) + 3) / 4];                      \
    } bits = {value};                                          \
    UNROLL for (int i = 0; i < sizeof bits / 4; ++i) {         \
      asm volatile("shfl.sync." how ".b32 %0, %0, %1, 31, -1;" \
                   : "+r"(bits.words[i])                       \
                   : "r"(which));                              \
    }                                                          \
    value = bits.whole;                                        \
  }
#define HAS_NEIGHBOURS 1
INLINE bool all_neighbours(bool condition) {
  int all;
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %1, 0; vote.sync.all.pred p, p, -1; selp.b32 %0, 1, 0, p; }"
      : "=r"(all)
      : "r"((int)condition));
  return all;
}
#else
#define HAS_NEIGHBOURS 0
#define NEIGHBOURS(lane) 1
#define SHUFFLE(type, value, how, which)
#endif
#define EACH_DISTANCE(most) TAIL_LOOP for (int apart = (most); apart > 0; apart /= 2)
#define IS_AMONG_NEIGHBOURS(lane) (NEIGHBOURS(lane) > 1 && (lane).bits <= 5)

// A pass may have several reductions, so each one's names end in the number of its step.
#define Total PASTE(Total, STEP)
#define total_of PASTE(total_of, STEP)
#define plain_sum PASTE(plain_sum, STEP)
#define with_headroom PASTE(with_headroom, STEP)
#define combined_totals PASTE(combined_totals, STEP)
#define normalised PASTE(normalised, STEP)
#define scaled_by_power PASTE(scaled_by_power, STEP)
#define beats PASTE(beats, STEP)
#define at_level PASTE(at_level, STEP)
#define of_chunk PASTE(of_chunk, STEP)
#define State PASTE(State, STEP)
#define nothing PASTE(nothing, STEP)
#define with_value PASTE(with_value, STEP)
#define with_batch PASTE(with_batch, STEP)
#define merged PASTE(merged, STEP)
#define finished PASTE(finished, STEP)
#define pooled_quickly PASTE(pooled_quickly, STEP)
#define pooled PASTE(pooled, STEP)
#define shared_out PASTE(shared_out, STEP)
