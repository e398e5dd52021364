// What a sort moves. A value of KEY_BITS bits becomes an unsigned key in the order wanted. With
// INDEXED its position breaks ties, so that no two entries are equal. Either way there is just one
// sorted order, and it is the stable one, however the entries are shuffled on the way.

#include "ops/sort.shared.cl"

#if KEY_BITS == 64
typedef ulong Bits;
#define INFINITE_BITS 0x7FF0000000000000ul
#else
typedef uint Bits;
#define INFINITE_BITS 0x7F800000u
#endif
#define SIGN ((Bits)1 << (KEY_BITS - 1))
#define QUIET ((SIGN - INFINITE_BITS) / 2)

// Floating keys are, in turn: negative numbers, zeros, positive numbers and NaNs. Zeros are equal
// but not identical, and so are NaNs, so their keys hold a `tag` in the room that NaNs leave.
INLINE Bits key_of(SortJob job, Bits bits, uint position) {
  Bits key = bits ^ (Bits)job.flip;
  if (job.floating) {
    const Bits size = bits & ~SIGN;
    const Bits tag = INDEXED        ? 0
                     : job.numbered ? position
                     : size == 0    ? bits >> (KEY_BITS - 1)
                                    : bits & (QUIET - 1);
    key = key & SIGN ? INFINITE_BITS - size : SIGN - 1 + size;
    if (size - 1 >= INFINITE_BITS) key = (size == 0 ? INFINITE_BITS : SIGN + INFINITE_BITS) + tag;
  }
  return key + (Bits)job.rotation;
}

// The line of the input that an entry came from.
typedef struct {
  global const Bits* values;
  long stride;
  global uint* reordered;  // Flags for zeros and for NaNs whose order the keys have lost.
} Origin;

INLINE Bits bits_of(SortJob job, Bits key, uint position, Origin origin) {
  key -= (Bits)job.rotation;
  if (!job.floating) return key ^ (Bits)job.flip;
  const Bits rest = key & ~SIGN;
  if (rest < INFINITE_BITS) {
    return (key & SIGN ? rest + 1 : SIGN + INFINITE_BITS - rest) ^ (Bits)job.flip;
  }
  const Bits tag = rest - INFINITE_BITS;
  if (INDEXED || job.numbered) return origin.values[(INDEXED ? position : tag) * origin.stride];
  const int is_nan = key >= SIGN;
  if (key != INFINITE_BITS && !origin.reordered[is_nan]) origin.reordered[is_nan] = 1;
  return is_nan ? INFINITE_BITS + QUIET + tag : tag << (KEY_BITS - 1);
}

// A 32-bit key shares a word with its position. Those of 64-bit keys have an array of their own.
#define PACKED (INDEXED && KEY_BITS == 32)
#define SPLIT (INDEXED && KEY_BITS == 64)
#if INDEXED
typedef ulong Word;
#else
typedef Bits Word;
#endif

typedef struct {
  Word word;
  uint position;
  uint padding;  // Mesa 22.3 garbles arrays of a struct that leaves its padding unnamed.
} Entry;

INLINE Entry entry_from(Word word, uint position) {
  const Entry entry = {word, position, 0};
  return entry;
}

#define LAST_ENTRY entry_from(~(Word)0, ~0u)
#define GET(array, i) entry_from(array##_words[i], SPLIT ? array##_positions[i] : 0)
#define PUT(array, i, entry)                            \
  do {                                                  \
    array##_words[i] = (entry).word;                    \
    if (SPLIT) array##_positions[i] = (entry).position; \
  } while (0)
#define ENTRIES(space, array) space Word *array##_words, space uint *array##_positions
#define LOCAL_ENTRIES(array, count) \
  local Word array##_words[count];  \
  local uint array##_positions[SPLIT ? (count) : 1]

INLINE Entry entry_of(SortJob job, Bits bits, uint position) {
  const Bits key = key_of(job, bits, position);
  return entry_from(PACKED ? (ulong)key << 32 | position : key, position);
}

INLINE bool precedes(Entry a, Entry b) {
#if SPLIT
  return (a.word < b.word) | ((a.word == b.word) & (a.position < b.position));
#else
  return a.word < b.word;
#endif
}

// Every kernel's first parameters. The results replace the entries in `out`.
#define SORT_PARAMETERS                                                                        \
  SortJob job, global const Bits *source, global const long *ranks, ENTRIES(global const, in), \
      ENTRIES(global, out), global Bits *out_values, global uint *tables

INLINE void put_result(SortJob job, Entry entry, Origin origin, long at, ENTRIES(global, out),
                       global Bits* out_values) {
  const uint position = PACKED ? (uint)entry.word : entry.position;
  const Bits key = PACKED ? (ulong)entry.word >> 32 : entry.word;
  if (INDEXED) out_words[at] = position;
  if (!INDEXED || job.with_values) out_values[at] = bits_of(job, key, position, origin);
}

// Reads LOADS entries at once, `GROUP` apart from place `first` of a line, and none past place
// `last`.
INLINE void load_entries(SortJob job, bool from_source, global const Bits* source,
                         ENTRIES(global const, in), long line, uint first, uint last,
                         Entry* entries) {
  const long start = line * job.length;
  if (from_source) {
    Bits bits[LOADS];
    source += job.offset + start;
    UNROLL for (int i = 0; i < LOADS; ++i) bits[i] = source[min(first + i * GROUP, last)];
    UNROLL for (int i = 0; i < LOADS; ++i) entries[i] = entry_of(job, bits[i], first + i * GROUP);
  } else {
    in_words += start;
    in_positions += start;
    UNROLL for (int i = 0; i < LOADS; ++i) entries[i] = GET(in, min(first + i * GROUP, last));
  }
}
