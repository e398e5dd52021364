// Running results along the rows of a dense matrix. A group takes a tile of GROUP * BATCH values:
// several short rows, or a piece of a long one.
//
// A piece starts from the total of those before it. The totals form a tree in which 32 make one of
// the next level, so a piece needs fewer than 32 from each level, and their order is fixed. Any
// device can total the pieces, complete the tree and then scan, in three launches. With WARPS one
// launch may do it all, and read the data once: each group posts its total and waits for the
// others'. If one runs out of patience, two launches that otherwise do nothing redo the work.

#define TOTALS_FORM_TREE 1
#include "ops/scan.shared.cl"
#include "ops/scan_totals.cl"

#define TILE (GROUP * BATCH)
#define TEAMS (GROUP / 32)
#define LANE ((int)get_local_id(0) % 32)
#define TEAM ((int)get_local_id(0) / 32)
// Skips a place in each item's run, which spreads the runs over the banks of local memory.
#define PADDED(place) ((uint)(place) + (uint)(place) / BATCH)

#if WARPS

#define VALUE_WORDS (((int)sizeof(VALUE) + 3) / 4)
#if ROUNDS
#define WORDS (2 * VALUE_WORDS)
#elif FLOATING && (defined(SUM) || defined(PROD))
#define WORDS (2 * VALUE_WORDS + 1)
#else
#define WORDS VALUE_WORDS
#endif

// A slot starts as zeros, and each 64 bits of it show by themselves that they have been posted, so
// no fence is needed. They hold an inverted double, or else a word with a mark beside it.
#define INVERTS (ROUNDS && sizeof(PART) == 8)
#define PAIRS (INVERTS ? WORDS / 4 : (WORDS + 1) / 2)
typedef struct {
  ulong2 pairs[PAIRS];
} Slot;

typedef union {
  Total total;
  uint words[WORDS + 1];
  ulong doubles[2 * PAIRS];
} Message;

// The inverse of all ones, which is a NaN, becomes that of another NaN.
#define POSTED(message, i) \
  (INVERTS ? max(~(message).doubles[i], 1ul) : upsample(1u, (message).words[i]))

INLINE void post(global Slot* slot, Total total) {
  const Message message = {total};
  UNROLL for (int i = 0; i < PAIRS; ++i) {
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(slot->pairs + i),
                 "l"(POSTED(message, 2 * i)), "l"(POSTED(message, 2 * i + 1))
                 : "memory");
  }
}

INLINE Total awaited(global Slot* slot, int patience, volatile global int* gave_up) {
  ulong posted[2 * PAIRS];
  for (int looks = 1;; ++looks) {
    bool is_whole = true;
    UNROLL for (int i = 0; i < PAIRS; ++i) {
      asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(posted[2 * i]), "=l"(posted[2 * i + 1])
                   : "l"(slot->pairs + i)
                   : "memory");
      is_whole &= (posted[2 * i] != 0) & (posted[2 * i + 1] != 0);
    }
    if (is_whole) break;
    if (looks >= patience || (looks % 32 == 0 && *gave_up)) {
      *gave_up = 1;
      break;
    }
  }
  Message message = {total_of((VALUE)(0))};
  UNROLL for (int i = 0; i < 2 * PAIRS; ++i) {
    if (INVERTS) message.doubles[i] = ~posted[i];
    if (!INVERTS && i < WORDS) message.words[i] = (uint)posted[i];
  }
  return message.total;
}

#define EXCHANGE_ROOM 1
INLINE Total from_lane_before(Total own, int distance, local Total* exchange) {
  Message message = {own};
  UNROLL for (int i = 0; i < WORDS; ++i) {
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;"
                 : "=r"(message.words[i])
                 : "r"(message.words[i]), "r"(distance));
  }
  return message.total;
}

#else

typedef Total Slot;
#define post(slot, total) (*(slot) = (total))
#define awaited(slot, patience, gave_up) (*(slot))

#define EXCHANGE_ROOM GROUP
INLINE Total from_lane_before(Total own, int distance, local Total* exchange) {
  exchange[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  own = exchange[get_local_id(0) - (LANE >= distance ? distance : 0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return own;
}

#endif

CHECK_FITS(Slot, SLOT_BYTES);

// Joins to `own` the totals of the `reach` items before it in its team of 32.
INLINE Total team_total(Total own, int reach, local Total* exchange) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const Total before = from_lane_before(own, distance, exchange);
    if (distance <= min(reach, LANE)) own = joined(before, own);
  }
  return own;
}

// Of an item's BATCH values, from `first` on.
INLINE Total total_of_run(local const VALUE* run, int first) {
#if ROUNDS
  VALUE sum = -(VALUE)(0);
  _Pragma("unroll 8") for (int i = 0; i < BATCH; ++i) {
    if (i >= first) sum += run[i];
  }
  if (!IS_MISSING(sum - sum)) return total_of(sum);
#endif
  Total total = total_of(run[first]);
  _Pragma("unroll 2") for (int i = first + 1; i < BATCH; ++i) total =
      joined(total, total_of(run[i]));
  return total;
}

// Copies an item's BATCH values, GROUP apart, with zeros from place `count` on.
INLINE void load_column(global const VALUE* from, int count, local VALUE* to) {
#if DIRECT_COPIES
  // These bypass the registers, so more groups fit on a multiprocessor.
  UNROLL for (int i = 0; i < BATCH; ++i) {
    asm volatile(
        "{.reg .pred outside; setp.le.s32 outside, %2, %3;"
        "cp.async.ca.shared.global [%0], [%1], %4, outside;}" ::"r"(
            (uint)(ulong)(to + PADDED(i * GROUP))),
        "l"(from + i * GROUP), "r"(count), "r"(i * GROUP), "n"(sizeof(VALUE))
        : "memory");
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
#else
  VALUE values[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) values[i] =
      i * GROUP < count ? from[i * GROUP] : (VALUE)(0);
  UNROLL for (int i = 0; i < BATCH; ++i) to[PADDED(i * GROUP)] = values[i];
#endif
}

// A row's slots hold each level of its tree in turn. The first slot of all is `gave_up`.
INLINE global Slot* slot_of(ScanJob job, global Slot* slots, long row, int level, uint piece) {
  slots += 1 + row * job.row_slots + (piece >> 5 * level);
  for (int lower = 0; lower < level; ++lower) slots += job.pieces >> 5 * lower;
  return slots;
}

// One group to a row. It joins totals in the order that waiting groups do, and so gets their bits.
GROUP_KERNEL(GROUP) void complete_tree(uint first_group, ScanJob job, global Slot* slots) {
  local Total exchange[EXCHANGE_ROOM];
  global int* gave_up = (global int*)slots;
  const int levels = job.patience > 0 && !*gave_up ? 0 : job.levels;
  for (int level = 0; level + 1 < levels; ++level) {
    const uint count = job.pieces >> 5 * (level + 1) << 5;
    global Slot* lower = slot_of(job, slots, GROUP_ID, level, 0);
    global Slot* upper = slot_of(job, slots, GROUP_ID, level + 1, 0);
    for (uint first = 0; first < count; first += GROUP) {
      const uint i = first + get_local_id(0);
      const Total own = awaited(lower + min(i, count - 1), 1, gave_up);
      const Total before = from_lane_before(team_total(own, 31, exchange), 1, exchange);
      if (LANE == 31 && i < count) post(upper + i / 32, joined(before, own));
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

GROUP_KERNEL(GROUP)
void scan(uint first_group, ScanJob job, global const VALUE* restrict in,
          global VALUE* restrict out, global Slot* slots, int pass, uint tile_step) {
  local VALUE tile[PADDED(TILE)];
  local Total exchange[EXCHANGE_ROOM];
  local Total of_teams[TEAMS], of_earlier[TEAMS];
  global int* gave_up = (global int*)slots;
  const int item = get_local_id(0);
  const uint tiles = pass == SCAN_IF_GIVEN_UP && !*gave_up ? 0 : job.tiles;
  for (uint number = GROUP_ID; number < tiles; number += tile_step) {
    const uint row = number / job.pieces, piece = number % job.pieces;
    const long first =
        job.pieces > 1 ? row * job.length + (long)piece * TILE : (long)row * job.span;
    const int count = job.pieces > 1 ? min(job.length - (long)piece * TILE, (long)TILE)
                                     : min(job.size - first, (long)job.span);
    local VALUE* column = tile + PADDED(item);
#if WARPS
    // A group that waits loads nothing, so memory is kept busy by fetching a later tile to the
    // cache.
    const long later = first + job.lead * TILE + item * BATCH;
    if (job.lead > 0 && later < job.size) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(in + job.offset + later));
    }
#endif
    load_column(in + job.offset + first + item, count - item, column);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Bit i of `heads` is set where a row starts. Nothing reads the totals past the tile's end.
    local VALUE* run = tile + PADDED(item * BATCH);
    const int length = min(job.length, (long)TILE);
    const int place = job.pieces > 1 ? item * BATCH : item * BATCH % length;
    uint heads = 0;
    for (int i = place == 0 ? 0 : length - place; i < BATCH; i += length) heads |= 1u << i;
    Total own = total_of_run(run, heads == 0 ? 0 : 31 - clz(heads));
    // How many items back the row of an item's first value starts.
    const int reach = (place + BATCH - 1) / BATCH;
    own = team_total(own, heads == 0 ? reach : 0, exchange);
    if (LANE == 31) of_teams[TEAM] = own;
    Total running = from_lane_before(own, 1, exchange);
    barrier(CLK_LOCAL_MEM_FENCE);

    bool continues = reach > 0 && LANE > 0;
    const bool posts = item == GROUP - 1 && job.pieces > 1 && pass <= SCAN_CHAINED;
    if (reach > LANE) {
      int team = (item - reach) / 32;
      Total before = of_teams[team];
      while (++team < TEAM) before = joined(before, of_teams[team]);
      running = continues ? joined(before, running) : before;
      continues = true;
      if (posts) post(slot_of(job, slots, row, 0, piece), own = joined(before, own));
    }

    // Each team totals the earlier slots of one level, from the top. A short row has only one
    // level, which the teams share.
    const bool looks_back = piece > 0 && pass != SCAN_TOTALS;
#define LEVEL_OF(team) (job.levels > 1 ? max(job.levels - 1 - (team), 0) : 0)
#define SLOTS_OF(team)                                             \
  (job.levels == 1       ? clamp((int)piece - 32 * (team), 0, 32)  \
   : (team) < job.levels ? (int)(piece >> 5 * LEVEL_OF(team) & 31) \
                         : 0)
    if (looks_back || !WARPS) {
      const int wanted = looks_back ? SLOTS_OF(TEAM) : 0;
      Total earlier = own;
      if (LANE < wanted) {
        global Slot* level = slot_of(job, slots, row, LEVEL_OF(TEAM), job.levels > 1 ? piece : 0);
        earlier =
            awaited(level + LANE + (job.levels > 1 ? -wanted : 32 * TEAM), job.patience, gave_up);
      }
      if (wanted > 0 || !WARPS) earlier = team_total(earlier, 31, exchange);
      if (LANE == wanted - 1) of_earlier[TEAM] = earlier;
#if WARPS
      // The last of 32 posts their total, before waiting for the levels above.
      if (pass == SCAN_CHAINED && TEAM == job.levels - 1 && LANE == 30 && wanted == 31) {
        const Total last = awaited(slot_of(job, slots, row, 0, piece), job.patience, gave_up);
        post(slot_of(job, slots, row, 1, piece), joined(earlier, last));
      }
#endif
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (looks_back) {
      Total before = own;
      bool has_any = false;
      for (int team = 0; team < (job.levels > 1 ? job.levels : (piece + 31) / 32); ++team) {
        if (SLOTS_OF(team) == 0) continue;
        before = has_any ? joined(before, of_earlier[team]) : of_earlier[team];
        has_any = true;
      }
      running = continues ? joined(before, running) : before;
      heads = 0;
      for (int level = 0; posts && (piece >> 5 * level & 31) == 31 && job.levels > 1; ++level) {
        own = joined(of_earlier[job.levels - 1 - level], own);
        if (level > 0) post(slot_of(job, slots, row, level + 1, piece), own);
      }
    }

    if (pass != SCAN_TOTALS) {
      Running last = running_from(running);
      _Pragma("unroll 8") for (int i = 0; i < BATCH; ++i) {
        last = heads >> i & 1 ? started(run[i]) : advanced(last, run[i]);
        run[i] = result_of(last);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int written = pass == SCAN_TOTALS ? 0 : count - item;
    _Pragma("unroll 8") for (int i = 0; i < BATCH; ++i) {
      if (i * GROUP < written) (out + first + item)[i * GROUP] = column[PADDED(i * GROUP)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
