// Finds the run of equal values around each place of sorted rows, and writes what follows from it
// to the position that the value came from.

#include "lazy/missing.cl"

// In the order of gpula::Ties. The last is the position that the run's first value came from.
enum { AVERAGE, LEAST, GREATEST, FIRST, LAST, FIRST_EQUAL };

#if COMPLEX
#define ARE_TIED(a, b) ((a).x == (b).x && (a).y == (b).y && !IS_MISSING(a))
#else
#define ARE_TIED(a, b) ((a) == (b) && !IS_MISSING(a))
#endif

// How many of the `room` values in one direction tie with the first. Most runs are short, so the
// search doubles its reach before it halves it.
INLINE long tied_beside(global const VALUE* values, int direction, long room) {
  const VALUE own = values[0];
  long known = 0, beyond = 1;
  for (; beyond <= room && ARE_TIED(own, values[direction * beyond]); beyond *= 2) known = beyond;
  for (beyond = min(beyond, room + 1); beyond - known > 1;) {
    const long middle = (known + beyond) / 2;
    const bool is_tied = ARE_TIED(own, values[direction * middle]);
    known = is_tied ? middle : known;
    beyond = is_tied ? beyond : middle;
  }
  return known;
}

kernel void resolve_ties(uint first_group, global const VALUE* sorted, global const long* positions,
                         long length, long count, int rule, global OUT* out) {
  const long at = ITEM_ID;
  if (at >= count) return;
  const long place = count == length ? at : at % length;
  const long before = rule == GREATEST || rule == FIRST ? 0 : tied_beside(sorted + at, -1, place);
  const long after = rule == LEAST || rule == FIRST || rule == FIRST_EQUAL
                         ? 0
                         : tied_beside(sorted + at, 1, length - 1 - place);
  out[at - place + positions[at]] = rule == FIRST_EQUAL ? (OUT)positions[at - before]
                                    : rule == AVERAGE   ? (OUT)(2 * place + 2 + after - before) / 2
                                                        : (OUT)(place + 1 + after - before);
}
