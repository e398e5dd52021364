// Sample sort. A sorted sample of each line gives splitters, which cut it into buckets that fit in
// local memory. Each level counts its buckets, places them and moves the entries there; then each
// bucket is sorted. To select, buckets that hold no wanted place are dropped on the way.
// No group waits for another, and the host reads nothing.
//
// Without EARLY_RETURNS, which PoCL 3.1 miscompiles, a group with no work goes through the motions.

#include "ops/sort_entries.cl"
#include "ops/sort_network.cl"

#if GROUP == 1
#define local_add(counter, amount) ((*(counter) += (amount)) - (amount))
#else
#define local_add atomic_add
#endif
#define TALLY(counter) local_add(&(counter), 1u)

// The first two words of `tables` are the flags of an Origin. Each level then has these.
enum { SIZES, STARTS, CURSORS, FATES };
#define TABLE(start, buckets, which) (tables + (start) + (which)*job.lines * (buckets))
enum { TO_SORT, ALL_EQUAL, DROPPED };

// One entry from a random place in each of `count` stretches of each line.
kernel void draw_sample(uint first_group, SORT_PARAMETERS, long count, uint seed, long table_size) {
  if (ITEM_ID >= job.lines * count) return;
  for (long i = ITEM_ID; i < table_size; i += job.lines * count) tables[i] = 0;
  const long line = ITEM_ID / count, stretch = ITEM_ID % count;
  const uint first = stretch * job.length / count, end = (stretch + 1) * job.length / count;
  ulong hash = (ITEM_ID + ((ulong)seed << 32) + 1) * 0x9E3779B97F4A7C15ul;
  hash = (hash ^ hash >> 31) * 0xBF58476D1CE4E5B9ul;
  const uint place = first + mul_hi((uint)(hash >> 32), end - first);
  const long at = line * job.length + place;
  const Entry entry = job.is_sample ? GET(in, at) : entry_of(job, source[job.offset + at], place);
  PUT(out, ITEM_ID, entry);
}

// The least entry that the last level's `bucket` takes. Of equal splitters the last is raised by
// one, which gives a frequent key a bucket to itself.
INLINE Entry splitter_of(SortLevel level, ENTRIES(global const, sample), long line, int bucket) {
  const int buckets = level.segments * level.fan * level.leaves;
  const long at = (line * buckets + bucket) * level.oversampling;
  Entry splitter = GET(sample, at);
  if (!INDEXED && bucket > 1 && splitter.word != ~(Word)0) {
    splitter.word +=
        sample_words[at - level.oversampling] == splitter.word &&
        (bucket == buckets - 1 || sample_words[at + level.oversampling] != splitter.word);
  }
  return splitter;
}

// A group's share of one segment of one line.
typedef struct {
  long line;
  long first_bucket;  // In the level's tables.
  int segment;
  uint first;
  uint count;
} Share;

// Segment s starts at group start / span + s of its line, which leaves room for any sizes.
INLINE Share share_of(SortJob job, SortLevel level, global const uint* tables, uint group,
                      uint span) {
  const uint groups = (uint)(job.length - 1) / span + level.segments;
  const long line = group / groups;
  group %= groups;
  uint segment = 0, start = 0, size = job.length;
  if (level.segments > 1) {
    tables += level.parent_tables + line * level.segments;
    global const uint* starts = TABLE(0, level.segments, STARTS);
    for (uint end = level.segments; end - segment > 1;) {
      const uint middle = (segment + end) / 2;
      const bool is_reached =
          middle <= group && starts[middle] < (ulong)(group - middle + 1) * span;
      segment = is_reached ? middle : segment;
      end = is_reached ? end : middle;
    }
    start = starts[segment];
    size = TABLE(0, level.segments, FATES)[segment] == DROPPED ? 0 : tables[segment];
  }
  const uint done = (group - start / span - segment) * span;
  const Share share = {line, (line * level.segments + segment) * level.fan, segment, start + done,
                       min(sub_sat(size, done), span)};
  return share;
}

#define LEVEL_PARAMETERS SortLevel level, ENTRIES(global const, sample), global ushort *choices
#define LEVEL_TABLE(which) TABLE(level.tables, level.segments* level.fan, which)

// Notes each entry's bucket in `choices`. The splitters form a binary tree, stored as a heap is.
GROUP_KERNEL(GROUP)
void count_buckets(uint first_group, SORT_PARAMETERS, LEVEL_PARAMETERS, uint span) {
  LOCAL_ENTRIES(tree, MOST_FAN);
  local uint tally[MOST_FAN];
  const Share share = share_of(job, level, tables, GROUP_ID, span);
  const int depth = 32 - clz(level.fan - 1);
  const int nodes = share.count > 0 ? 1 << depth : 0;
  for (int node = get_local_id(0); node < nodes; node += GROUP) {
    const int row = 31 - clz(node | 1);
    const int bucket = ((2 * node + 1) << (depth - 1 - row)) & (nodes - 1);
    Entry splitter = LAST_ENTRY;
    if (bucket < level.fan) {
      splitter = splitter_of(level, sample_words, sample_positions, share.line,
                             (share.segment * level.fan + bucket) * level.leaves);
    }
    PUT(tree, node, splitter);
    tally[node] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint end = share.first + share.count;
  choices += share.line * job.length;
  for (uint first = share.first + get_local_id(0); first < end; first += LOADS * GROUP) {
    Entry entries[LOADS];
    load_entries(job, level.segments == 1 && !job.is_sample, source, in_words, in_positions,
                 share.line, first, end - 1, entries);
    int reached[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) reached[i] = 1;
    for (int row = 0; row < depth; ++row) {
      UNROLL for (int i = 0; i < LOADS; ++i) {
        reached[i] = 2 * reached[i] + !precedes(entries[i], GET(tree, reached[i]));
      }
    }
    UNROLL for (int i = 0; i < LOADS; ++i) {
      const int bucket = min(reached[i] - nodes, level.fan - 1);
      if (first + i * GROUP < end) {
        TALLY(tally[bucket]);
        choices[first + i * GROUP] = bucket;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bucket = get_local_id(0); bucket < min(nodes, level.fan); bucket += GROUP) {
    if (tally[bucket] > 0)
      atomic_add(LEVEL_TABLE(SIZES) + share.first_bucket + bucket, tally[bucket]);
  }
}

#define SUM_ROOM (GROUP + GROUP / 16 + 1)

// The sum of `own` over the items before this one, for the first `items`.
INLINE uint sum_before(uint own, int items, local uint* sums) {
  const int item = get_local_id(0);
  uint before = 0;
#if GROUP > 1
  sums[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < items) {
    UNROLL for (int i = 0; i < 15; ++i) before += i < item % 16 ? sums[(item & ~15) + i] : 0;
  }
  if (item % 16 == 15) sums[GROUP + item / 16] = before + own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < items) {
    UNROLL for (int i = 0; i < GROUP / 16 - 1; ++i) before += i < item / 16 ? sums[GROUP + i] : 0;
  }
#endif
  return before;
}

// Items share out a segment's buckets in runs of this many.
#define BUCKETS_EACH (MOST_FAN / GROUP)

// One group to a segment.
GROUP_KERNEL(GROUP) void place_buckets(uint first_group, SORT_PARAMETERS, LEVEL_PARAMETERS) {
  local uint sums[SUM_ROOM];
  const long line = GROUP_ID / level.segments;
  const int first = get_local_id(0) * BUCKETS_EACH, end = min(first + BUCKETS_EACH, level.fan);
  const long at = (long)GROUP_ID * level.fan;
  uint own = 0;
  for (int i = first; i < end; ++i) own += LEVEL_TABLE(SIZES)[at + i];
  uint start = sum_before(own, GROUP, sums);
  if (level.segments > 1) start += TABLE(level.parent_tables, level.segments, STARTS)[GROUP_ID];
  for (int i = first; i < end; ++i) {
    const uint size = LEVEL_TABLE(SIZES)[at + i];
    bool is_wanted = start < job.leading;
    for (int r = 0; r < job.rank_count; ++r) {
      is_wanted |= (ulong)(ranks[line * job.rank_stride + r] - start) < size;
    }
    bool is_equal = false;
    const int bucket = GROUP_ID % level.segments * level.fan + i;
    if (!INDEXED && level.leaves == 1 && bucket > 0) {
      const Word least = splitter_of(level, sample_words, sample_positions, line, bucket).word;
      const bool is_last = bucket == level.segments * level.fan - 1;
      is_equal =
          least + 1 ==
          (is_last ? 0 : splitter_of(level, sample_words, sample_positions, line, bucket + 1).word);
    }
    LEVEL_TABLE(STARTS)[at + i] = LEVEL_TABLE(CURSORS)[at + i] = start;
    LEVEL_TABLE(FATES)[at + i] = !is_wanted ? DROPPED : is_equal ? ALL_EQUAL : TO_SORT;
    start += size;
  }
}

// A bucket of equal keys needs no more sorting, so its values are written at once.
INLINE Entry moved(SortJob job, Entry entry, bool is_equal, Origin origin) {
  if (!INDEXED && is_equal && !job.is_sample) entry.word = bits_of(job, entry.word, 0, origin);
  return entry;
}

#define MOVE_PRELUDE                                                   \
  const Share share = share_of(job, level, tables, GROUP_ID, TILE);    \
  const long line_start = share.line * job.length;                     \
  const bool from_source = level.segments == 1 && !job.is_sample;      \
  const Origin origin = {source + job.offset + line_start, 1, tables}; \
  global const uint* fates = LEVEL_TABLE(FATES) + share.first_bucket;  \
  global uint* cursors = LEVEL_TABLE(CURSORS) + share.first_bucket;    \
  choices += line_start + share.first;                                 \
  out_words += line_start;                                             \
  out_positions += line_start

#if GROUP == 1

#define TILE BATCH

GROUP_KERNEL(1) void move_entries(uint first_group, SORT_PARAMETERS, LEVEL_PARAMETERS) {
  local uint next[MOST_FAN];
  MOVE_PRELUDE;
  for (int bucket = 0; bucket < level.fan; ++bucket) next[bucket] = 0;
  for (int i = 0; i < share.count; ++i) ++next[choices[i]];
  for (int bucket = 0; bucket < level.fan; ++bucket) {
    if (next[bucket] > 0) next[bucket] = atomic_add(cursors + bucket, next[bucket]);
  }
  for (int i = 0; i < share.count; ++i) {
    if (fates[choices[i]] == DROPPED) continue;
    Entry entry;
    load_entries(job, from_source, source, in_words, in_positions, share.line, share.first + i, ~0u,
                 &entry);
    entry = moved(job, entry, fates[choices[i]] == ALL_EQUAL, origin);
    const uint to = next[choices[i]]++;
    PUT(out, to, entry);
  }
}

#else

#define TILE (GROUP * BATCH)
// A word of `tally` counts in its low bits, and has its bucket's fate above them.
#define FATE_SHIFT 14
#define PLACE_OF(word) ((word) & ((1 << FATE_SHIFT) - 1))
#define FATE_OF(word) ((word) >> FATE_SHIFT & 3)

// The tile is put in order of bucket in local memory, so that writes to global memory come in runs.
GROUP_KERNEL(GROUP) void move_entries(uint first_group, SORT_PARAMETERS, LEVEL_PARAMETERS) {
  LOCAL_ENTRIES(staged, TILE);
  local ushort staged_buckets[TILE];
  local uint tally[MOST_FAN];
  local uint sums[SUM_ROOM];
  local int kept;
  MOVE_PRELUDE;
  if (EARLY_RETURNS && share.count == 0) return;
  const int fan = share.count > 0 ? level.fan : 0;
  const int item = get_local_id(0);
  // The bucket in the high half, and its word of `tally` in the low.
  uint tickets[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) {
    tickets[i] = i * GROUP + item < share.count ? choices[i * GROUP + item] : 0;
  }
  Entry entries[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) entries[i] = LAST_ENTRY;
  if (from_source) {
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (i * GROUP + item < share.count)
        entries[i].word = (origin.values + share.first + item)[i * GROUP];
    }
  } else {
    in_words += line_start + share.first + item;
    in_positions += line_start + share.first + item;
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (i * GROUP + item < share.count) entries[i] = GET(in, i * GROUP);
    }
  }
  for (int bucket = item; bucket < fan; bucket += GROUP) {
    tally[bucket] = fates[bucket] << FATE_SHIFT;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < BATCH; ++i) {
    tickets[i] = i * GROUP + item < share.count ? tickets[i] << 16 | TALLY(tally[tickets[i]])
                                                : DROPPED << FATE_SHIFT;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // An item's buckets lie together in the tile. `shifts` lead from there to their places in `out`.
  uint sizes[BUCKETS_EACH], shifts[BUCKETS_EACH], own = 0;
  UNROLL for (int i = 0; i < BUCKETS_EACH; ++i) {
    const int bucket = i * GROUP + item;
    sizes[i] = bucket < fan && FATE_OF(tally[bucket]) != DROPPED ? PLACE_OF(tally[bucket]) : 0;
    shifts[i] = sizes[i] > 0 ? atomic_add(cursors + bucket, sizes[i]) : 0;
    own += sizes[i];
  }
  const uint first = sum_before(own, fan, sums);
  if (item == min(level.fan, GROUP) - 1) kept = first + own;
  own = first;
  UNROLL for (int i = 0; i < BUCKETS_EACH; ++i) {
    if (sizes[i] > 0) tally[i * GROUP + item] = own;
    own += sizes[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < BATCH; ++i) {
    if (FATE_OF(tickets[i]) == DROPPED) continue;
    const int place = tally[tickets[i] >> 16] + PLACE_OF(tickets[i]);
    const Entry entry =
        from_source ? entry_of(job, entries[i].word, share.first + i * GROUP + item) : entries[i];
    PUT(staged, place, entry);
    staged_buckets[place] = tickets[i] >> 16 | (tickets[i] & ALL_EQUAL << FATE_SHIFT);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  own = first;
  UNROLL for (int i = 0; i < BUCKETS_EACH; ++i) {
    if (sizes[i] > 0) tally[i * GROUP + item] = shifts[i] - own;
    own += sizes[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  _Pragma("unroll 4") for (int place = item; place < kept; place += GROUP) {
    const uint bucket = staged_buckets[place];
    const Entry entry = moved(job, GET(staged, place), FATE_OF(bucket) == ALL_EQUAL, origin);
    const uint to = tally[PLACE_OF(bucket)] + place;
    PUT(out, to, entry);
  }
}

#endif

#include "ops/sort_buckets.cl"
