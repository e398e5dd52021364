// Folds a matrix's rows by group into `out`, with SUM, PROD, MIN or MAX. `groups` is ascending, and
// `order` lists the rows in that order. One item takes CHUNK rows of one column. Its first and last
// groups may go on in other chunks, so it leaves their totals for another round, which has no
// `order`. Every group thus reaches `out` once, and in a fixed order, however large it is.

#include "lazy/missing.cl"

#define BATCH 8

INLINE VALUE folded(VALUE a, VALUE b) {
#if defined(SUM)
  return IS_R_NA(a) ? a : IS_R_NA(b) ? b : PLUS(a, b);
#elif defined(PROD)
  return TIMES(a, b);
#elif defined(MIN)
  return IS_MISSING(a) || a < b ? a : b;
#else
  return IS_MISSING(a) || a > b ? a : b;
#endif
}

// What leaves a fold unchanged once `total` is in it.
#if defined(SUM)
#define NOTHING_AFTER(total) (-(VALUE)(0))
#elif defined(PROD)
#define NOTHING_AFTER(total) ONE
#else
#define NOTHING_AFTER(total) (total)
#endif

kernel void fold_groups(uint first_group, global const BIN* groups, global const long* order,
                        int has_order, long rows, long columns, global const VALUE* matrix,
                        long offset, long row_stride, long column_stride, global BIN* left_groups,
                        global VALUE* left_totals, global VALUE* out, long group_count) {
  const long chunk = ITEM_ID / columns, column = ITEM_ID % columns;
  const long first = chunk * CHUNK, end = min(first + CHUNK, rows);
  if (first >= rows) return;
  matrix += offset + column * column_stride;
  left_totals += 2 * chunk * columns + column;
  const BIN opening = groups[first];
  const bool is_last_round = rows <= CHUNK;
#define FINISH(group, total)                                                      \
  if ((ulong)(long)(group) < group_count) {                                       \
    out[(group)*columns + column] = folded(out[(group)*columns + column], total); \
  }

  BIN group = opening;
  VALUE total = (VALUE)(0);
  for (long done = first; done < end; done += BATCH) {
    BIN next_groups[BATCH];
    VALUE values[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      const long at = min(done + i, end - 1);
      next_groups[i] = groups[at];
      values[i] = matrix[(has_order ? order[at] : at) * row_stride];
    }
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (done + i >= end) continue;
      if (next_groups[i] != group && group == opening && !is_last_round) {
        left_totals[0] = total;
      } else if (next_groups[i] != group) {
        FINISH(group, total)
      }
      total = next_groups[i] == group && done + i > first ? folded(total, values[i]) : values[i];
      group = next_groups[i];
    }
  }
  if (is_last_round) {
    FINISH(group, total)
    return;
  }
  if (group == opening) left_totals[0] = total;
  left_totals[columns] = group == opening ? NOTHING_AFTER(total) : total;
  if (column == 0) {
    left_groups[2 * chunk] = opening;
    left_groups[2 * chunk + 1] = group;
  }
}
