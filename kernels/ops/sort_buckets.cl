// The last stage of kernels/ops/sort.cl: one group sorts one bucket where it lies.
//
// Between two neighbouring splitters most data is spread evenly, so an entry's value nearly gives
// its place. Entries are counted into even cells, about two for each, and then ranked among as many
// neighbours as the fullest cell holds. A crowded cell leaves the bucket to the network.

#define EACH (CAPACITY / GROUP)
#if GROUP == 1
#define FOR_EACH_ENTRY(i) for (int i = 0; i < count; ++i)
#else
// Fours are skipped together, by a branch that the whole group takes.
#define FOR_EACH_ENTRY(i)                                                     \
  UNROLL for (int four = 0; four < EACH; four += 4) if (four * GROUP < count) \
      UNROLL for (int i = four; i < min(four + 4, EACH); ++i) if (i * GROUP + item < count)
#endif
// Past this, ranking among neighbours costs more than the network does.
#define CROWD 32

// Maps entries to cells, and keeps their order.
typedef struct {
  Word lowest;
  Word range;
  int shift;
  int position_shift;
  uint scale;
  bool by_position;
} Ruler;

// Where keys are few, positions are spread over the room between them.
INLINE Word measure_of(Ruler ruler, Entry entry) {
#if PACKED
  return upsample((uint)(entry.word >> 32), (uint)entry.word << ruler.position_shift);
#elif SPLIT
  return ruler.by_position ? entry.word << 32 | entry.position << ruler.position_shift : entry.word;
#else
  return entry.word;
#endif
}

#define TOP_HALF(word) ((uint)((word) >> (8 * sizeof(Word) - 32)))

INLINE Ruler ruler_between(Entry low, Entry high, uint length, int cells, bool is_bounded) {
  Ruler ruler = {0, 0, 0, clz(length), 0, SPLIT && is_bounded && (high.word ^ low.word) >> 31 == 0};
  ruler.lowest = measure_of(ruler, low);
  ruler.range = sub_sat(measure_of(ruler, high), ruler.lowest) | 1;
  ruler.shift = clz(ruler.range);
  ruler.scale = ((uint)cells << 16) / ((TOP_HALF(ruler.range << ruler.shift) >> 16) + 1);
  return ruler;
}

INLINE uint cell_of(Ruler ruler, Entry entry) {
  const Word distance = min(sub_sat(measure_of(ruler, entry), ruler.lowest), ruler.range);
  return mul_hi(TOP_HALF(distance << ruler.shift), ruler.scale);
}

// Whether entries that share a cell are equal, given that they lie within the ruler.
INLINE bool is_exact(Ruler ruler) {
  const int shift = ruler.shift - (8 * sizeof(Word) - 32);
  return !INDEXED && shift > 0 && (ulong)ruler.scale << shift >> 32 != 0;
}

// Two cells share a counter.
#define TICKET(cell) local_add(counters + (cell) / 2, 1u << (cell) % 2 * 16)

GROUP_KERNEL(GROUP) void sort_buckets(uint first_group, SORT_PARAMETERS, LEVEL_PARAMETERS) {
  LOCAL_ENTRIES(staged, CAPACITY + 2 * CROWD);
  local uint counters[COUNTERS];
  local uint sums[SUM_ROOM];
  local uint crowd;
  const int item = get_local_id(0);
  const uint buckets = level.segments * level.fan, bucket = GROUP_ID % buckets;
  const long line = GROUP_ID / buckets;
  const uint size = LEVEL_TABLE(FATES)[GROUP_ID] == TO_SORT ? LEVEL_TABLE(SIZES)[GROUP_ID] : 0;
  const uint start = LEVEL_TABLE(STARTS)[GROUP_ID];
  const long first_place = line * job.length + start;
  const Origin origin = {source + job.offset + line * job.length, 1, tables};

  if (EARLY_RETURNS && size == 0) return;

  const int count = size <= CAPACITY ? size : 0;
  // An odd number of counters to an item spreads their sums over the banks of local memory.
  const int run = count > 0 ? min(count / GROUP, COUNTERS / GROUP - 2) | 1 : 0;
  const long low = (long)GROUP_ID * level.oversampling;
  const bool is_last = bucket == buckets - 1, is_bounded = bucket > 0 && !is_last;
  Entry entries[EACH];
  FOR_EACH_ENTRY(i) entries[i] = GET(out, first_place + item + i * GROUP);
  const Ruler ruler =
      ruler_between(GET(sample, low), GET(sample, low + level.oversampling - is_last), job.length,
                    2 * run * GROUP, is_bounded);
  for (int i = 0; i < run; ++i) counters[i * GROUP + item] = 0;
  for (int i = item; i < CROWD; i += GROUP) {
    PUT(staged, i, entry_from(0, 0));
    PUT(staged, CROWD + count + i, LAST_ENTRY);
  }
  if (item == 0) crowd = 2;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ENTRY(i) {
    const uint cell = cell_of(ruler, entries[i]);
    TICKET(cell);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint own = 0, fullest = 0;
  for (int i = 0; i < run; ++i) {
    const uint pair = counters[item * run + i];
    own += pair;
    fullest = max(fullest, max(pair & 0xFFFF, pair >> 16));
  }
  if (fullest > 2) atomic_max(&crowd, fullest);
  own = CROWD + sum_before((own & 0xFFFF) + (own >> 16), GROUP, sums);
  for (int i = 0; i < run; ++i) {
    const uint pair = counters[item * run + i];
    counters[item * run + i] = own * 0x10001 + (pair << 16);
    own += (pair & 0xFFFF) + (pair >> 16);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ENTRY(i) {
    const uint cell = cell_of(ruler, entries[i]);
    const uint place = TICKET(cell) >> cell % 2 * 16 & 0xFFFF;
    PUT(staged, place, entries[i]);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  const int reach = is_bounded && is_exact(ruler) ? 0 : crowd - 1;
  const bool is_crowded = reach > CROWD;
  for (int place = item; place < (is_crowded ? 0 : count); place += GROUP) {
    const Entry entry = GET(staged, CROWD + place);
    int rank = place;
    _Pragma("unroll 2") for (int step = 1; step <= reach; ++step) {
      rank += precedes(GET(staged, CROWD + place + step), entry) -
              precedes(entry, GET(staged, CROWD + place - step));
    }
    if (job.is_sample) {
      PUT(out, first_place + rank, entry);
    } else {
      put_result(job, entry, origin, first_place + rank, out_words, out_positions, out_values);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // By rare chance a bucket is too large for local memory. Then neighbouring halves of CAPACITY
  // are sorted together, as in an odd-even transposition sort.
  int phases = size <= CAPACITY ? is_crowded : (size - 1) / (CAPACITY / 2) + 1;
  uint done = phases % 2 == 0 ? CAPACITY / 2 : 0;
  while (phases > 0) {
    const int count = min(size - done, (uint)CAPACITY);
    const int bits = 32 - clz(max(count, RUN) - 1);
    for (int first = get_local_id(0); first < 1 << bits; first += LOADS * GROUP) {
      Entry entries[LOADS];
      load_entries(job, false, source, out_words, out_positions, line, start + done + first,
                   start + done + count - 1, entries);
      UNROLL for (int i = 0; i < LOADS; ++i) {
        const int place = first + i * GROUP;
        const Entry entry = place < count ? entries[i] : LAST_ENTRY;
        if (place < CAPACITY) PUT(staged, SLOT(place), entry);
      }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    sort_blocks(staged_words, staged_positions, count, bits);
    for (int place = get_local_id(0); place < count; place += GROUP) {
      const Entry entry = GET(staged, SLOT(place));
      const long at = line * job.length + start + done + place;
      if (job.is_sample || phases > 1) {
        PUT(out, at, entry);
      } else {
        put_result(job, entry, origin, at, out_words, out_positions, out_values);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    done += CAPACITY;
    if (done >= size) done = --phases % 2 == 0 ? CAPACITY / 2 : 0;
  }
}
