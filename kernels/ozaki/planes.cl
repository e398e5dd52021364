// Places in planes and among sums, and residues: see layout.shared.cl.

#include "ozaki/layout.shared.cl"

// NVIDIA's instructions give an item the sums of slots 2 t, 2 t + 1, 2 t + 8 and 2 t + 9 of 16.
// Lines are dealt to slots so that those are a run.
INLINE uint slot_of_line(uint line) { return (line & ~14u) | (line & 2) << 2 | (line & 12) >> 1; }
INLINE uint line_of_slot(uint slot) { return (slot & ~14u) | (slot & 8) >> 2 | (slot & 6) << 1; }

// Eight slots' chunks lie together, which is the unit that ldmatrix and wgmma read.
INLINE uint chunk_in_slice(uint line, uint chunk) {
  const uint slot = slot_of_line(line);
  return slot / 8 * 32 + chunk * 8 + slot % 8;
}

INLINE uint run_in_tile(uint row, uint column) {
  return row / 16 % 2 * 128 + column % 32 * 4 + row % 16 / 4;
}
INLINE uint row_of_run(uint run) { return run / 128 * 16 + run % 4 * 4; }
INLINE uint column_of_run(uint run) { return run % 128 / 4; }

// The residue nearest to zero, in the top byte. The fraction may be off by less than 2^23.
INLINE uint4 residues_on_top(uint4 fractions, uint modulus) {
  return as_uint4(as_int4(fractions) >> 8) * modulus + (1u << 23);
}

INLINE uint top_bytes(uint4 words) {
#ifdef HAS_PTX
  uint low, high, all;
  asm("prmt.b32 %0, %1, %2, 0x73;" : "=r"(low) : "r"(words.x), "r"(words.y));
  asm("prmt.b32 %0, %1, %2, 0x73;" : "=r"(high) : "r"(words.z), "r"(words.w));
  asm("prmt.b32 %0, %1, %2, 0x5410;" : "=r"(all) : "r"(low), "r"(high));
  return all;
#else
  return words.x >> 24 | (words.y >> 24) << 8 | (words.z >> 24) << 16 | (words.w & 0xFF000000u);
#endif
}

INLINE int4 signed_bytes(uint word) {
#ifdef HAS_PTX
  int first, second, third;
  asm("prmt.b32 %0, %1, 0, 0x8880;" : "=r"(first) : "r"(word));
  asm("prmt.b32 %0, %1, 0, 0x9991;" : "=r"(second) : "r"(word));
  asm("prmt.b32 %0, %1, 0, 0xAAA2;" : "=r"(third) : "r"(word));
  return (int4)(first, second, third, as_int(word) >> 24);
#else
  return as_int4((uint4)(word << 24, word << 16, word << 8, word)) >> 24;
#endif
}
