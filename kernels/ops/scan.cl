// Running results along the middle axis of a dense (outer, length, inner) array. One of SUM, PROD,
// MIN and MAX is defined. Each line is cut into pieces, with one work-item to a piece: a first pass
// totals the pieces, and once those totals are scanned, a second starts each piece from them.

#include "lazy/missing.cl"

INLINE VALUE combined(VALUE before, VALUE next) {
#if R_RULES || defined(MIN) || defined(MAX)
  if (IS_MISSING(before)) return before;
  if (IS_MISSING(next)) return next;
#endif
#if defined(SUM)
  return PLUS(before, next);
#elif defined(PROD)
  return TIMES(before, next);
#elif defined(MIN)
  return next < before ? next : before;
#else
  return next > before ? next : before;
#endif
}

#define BATCH 8

// With `totals_only`, `out` gets one value for each piece; else `totals` holds their scan.
kernel void scan(global const VALUE* restrict in, long offset, global VALUE* restrict out,
                 global const VALUE* restrict totals, long items, long length, long inner,
                 long piece_length, long pieces, int totals_only) {
  const long item = get_global_id(0);
  if (item >= items) return;
  // Divisions are slow, and a single line needs none.
  const long line_piece = inner == 1 ? item : item / inner;
  const long outer = items == pieces ? 0 : line_piece / pieces;
  const long piece = line_piece - outer * pieces;
  const long count = min(piece_length, length - piece * piece_length);
  const long first = (outer * length + piece * piece_length) * inner + (item - line_piece * inner);
  in += offset + first;

  const bool continues = !totals_only && piece > 0;
  VALUE running = continues ? totals[item - inner] : (VALUE)(0);
  for (long done = 0; done < count; done += BATCH) {
    VALUE values[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) values[i] = in[min(done + i, count - 1) * inner];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (done + i < count) {
        running = continues || done + i > 0 ? combined(running, values[i]) : values[i];
        if (!totals_only) out[first + (done + i) * inner] = running;
      }
    }
  }
  if (totals_only) out[item] = running;
}
