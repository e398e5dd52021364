// The last stage of kernels/ops/sort.cl: one group sorts one bucket where it lies.
//
// Between two neighbouring splitters most data is spread evenly, so an entry's value nearly gives
// its place. Entries are counted into as many even cells as there are entries or more, and each is
// then ranked among the few that share its cell. Crowded cells leave the bucket to the network.

#define EACH (CAPACITY / GROUP)
#if GROUP == 1
#define FOR_EACH_ENTRY(i) for (int i = 0; i < count; ++i)
#else
#define FOR_EACH_ENTRY(i) UNROLL for (int i = 0; i < EACH; ++i) if (i * GROUP + item < count)
#endif
// Past this, ranking within a cell costs more than the network does.
#define CROWD 40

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

INLINE int cell_of(Ruler ruler, Entry entry) {
  const Word distance = min(sub_sat(measure_of(ruler, entry), ruler.lowest), ruler.range);
  return mul_hi(TOP_HALF(distance << ruler.shift), ruler.scale);
}

// Two cells share a counter.
#define HALF_OF(word, cell) ((word) >> ((cell)&1) * 16 & 0xFFFF)
#define CELL_START(cell) HALF_OF(counters[(cell) / 2], cell)

GROUP_KERNEL(GROUP) void sort_buckets(uint first_group, SORT_PARAMETERS, LEVEL_PARAMETERS) {
  LOCAL_ENTRIES(staged, CAPACITY);
  local uint counters[CAPACITY / 2 + GROUP];
  local uint sums[SUM_ROOM];
  local int is_crowded;
  const int item = get_local_id(0);
  const uint buckets = level.segments * level.fan, bucket = GROUP_ID % buckets;
  const long line = GROUP_ID / buckets;
  const uint size = LEVEL_TABLE(FATES)[GROUP_ID] == TO_SORT ? LEVEL_TABLE(SIZES)[GROUP_ID] : 0;
  const uint start = LEVEL_TABLE(STARTS)[GROUP_ID];
  const long first_place = line * job.length + start;
  const Origin origin = {source + job.offset + line * job.length, 1, tables};

  const int count = size <= CAPACITY ? size : 0;
  // An odd number of counters to an item spreads their sums over the banks of local memory.
  const int run = count > 0 ? min((count * 3 + 4 * GROUP - 1) / (4 * GROUP), EACH / 2) | 1 : 0;
  const long low = (long)GROUP_ID * level.oversampling;
  const bool is_last = bucket == buckets - 1;
  const Ruler ruler =
      ruler_between(GET(sample, low), GET(sample, low + level.oversampling - is_last), job.length,
                    max(2 * run * GROUP - 1, 0), bucket > 0 && !is_last);
  Entry entries[EACH];
  uint tickets[EACH];
  FOR_EACH_ENTRY(i) entries[i] = GET(out, first_place + i * GROUP + item);
  for (int i = 0; i < run; ++i) counters[i * GROUP + item] = 0;
  if (item == 0) is_crowded = count < size;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ENTRY(i) {
    const int cell = cell_of(ruler, entries[i]);
    tickets[i] = cell << 16 | HALF_OF(local_add(counters + cell / 2, 1u << (cell & 1) * 16), cell);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint own = 0, has_crowd = 0;
  for (int i = 0; i < run; ++i) {
    const uint pair = counters[item * run + i];
    own += (pair & 0xFFFF) + (pair >> 16);
    has_crowd |= (pair & 0xFFFF) > CROWD | pair >> 16 > CROWD;
  }
  if (has_crowd) is_crowded = 1;
  own = sum_before(own, GROUP, sums);
  for (int i = 0; i < run; ++i) {
    const uint pair = counters[item * run + i];
    counters[item * run + i] = own * 0x10001 + (pair << 16);
    own += (pair & 0xFFFF) + (pair >> 16);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ENTRY(i) {
    const int place = CELL_START(tickets[i] >> 16) + (tickets[i] & 0xFFFF);
    PUT(staged, place, entries[i]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int ranked = is_crowded ? 0 : count;
  for (int place = item; place < ranked; place += GROUP) {
    const Entry entry = GET(staged, place);
    const int cell = cell_of(ruler, entry), end = CELL_START(cell + 1);
    int rank = CELL_START(cell);
    _Pragma("unroll 1") for (int other = rank; other < end; ++other) {
      const Entry rival = GET(staged, other);
      rank += precedes(rival, entry) | (!INDEXED & (rival.word == entry.word) & (other < place));
    }
    if (job.is_sample) {
      PUT(out, first_place + rank, entry);
    } else {
      put_result(job, entry, origin, first_place + rank, out_words, out_positions, out_values);
    }
  }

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
