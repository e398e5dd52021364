// Householder QR of a panel of contiguous columns, which become the reflectors v.
//
// The panel is in registers. A column is dealt out row by row to SEGMENTS cells of DEPTH elements,
// and an item holds one cell, or all of them if it is alone.

#include "factor/householder.cl"
#include "factor/mailbox.cl"

#define SEGMENTS (GROUP == 1 ? 8 : GROUP < 2 * TILE ? 2 : GROUP / TILE)
#define HEIGHT (SEGMENTS * DEPTH)
#define CELLS (TILE * SEGMENTS / GROUP)

#define FOR_MY_CELLS(c) for (int c = 0; c < CELLS; ++c)
#define COLUMN(c) (((c)*GROUP + (int)get_local_id(0)) / SEGMENTS)
#define SEGMENT(c) (((c)*GROUP + (int)get_local_id(0)) % SEGMENTS)
// Among the group's rows.
#define ROW(c, e) ((e)*SEGMENTS + SEGMENT(c))

typedef struct {
  // The column in turn, with zeros down to the diagonal, in the half that its number's parity
  // names.
  T tails[2][HEIGHT];
  // For each column: its element in the diagonal's row, its cells' products with that tail, and
  // the multiple of the tail that the reflection adds to it.
  T tops[TILE];
  T products[TILE][SEGMENTS + 1];
  T multiples[TILE];
  T head;
} Shared;

INLINE T product_of(local const Shared* shared, int column) {
  T sum = ZERO;
  UNROLL for (int segment = 0; segment < SEGMENTS; ++segment) sum +=
      shared->products[column][segment];
  return sum;
}

// `diagonal` is the diagonal's row among the group's, and is negative in all groups but the first.
INLINE void share_tail(local Shared* shared, T x[CELLS][DEPTH], int j, int diagonal) {
  FOR_MY_CELLS(c) {
    if (COLUMN(c) != j) continue;
    UNROLL for (int e = 0; e < DEPTH; ++e) {
      shared->tails[j & 1][ROW(c, e)] = ROW(c, e) > diagonal ? x[c][e] : ZERO;
    }
  }
}

// What lies above the panel, from row `top` down, belongs to R.
INLINE void move_to_r(global T* columns, long lead, global T* r, long r_lead, int top, int end,
                      int width, int worker, int workers) {
  const int height = end - top;
  const int count = height * width;
  for (int start = worker; start < count; start += 8 * workers) {
    T values[8];
    UNROLL for (int i = 0; i < 8; ++i) {
      const int at = start + i * workers;
      if (at < count) values[i] = columns[top + at % height + at / height * lead];
    }
    UNROLL for (int i = 0; i < 8; ++i) {
      const int at = start + i * workers;
      if (at >= count) continue;
      r[top + at % height + at / height * r_lead] = values[i];
      columns[top + at % height + at / height * lead] = ZERO;
    }
  }
}

// Factors `width` columns from `first` (LAPACK's geqr2). Step s reflects by column s - 1, and then
// offers the products of column s with the others: a group's message is those, and then its tops.
GROUP_KERNEL(GROUP)
void geqr2(uint first_group, COOPERATING, STACK(a), STACK(r), int rows, int block_top, int first,
           int width, int always) {
  local Shared shared;
  const Mailbox box = mailbox_of(GROUP_ID, mail, steps);
  const long matrix = box.matrix;
  const int offset = box.part * HEIGHT;
  const int height = rows - first - offset;
  global T* panel = &AT(a, first + offset, first);
  const long lead = a_layout.column;
  move_to_r(&AT(a, 0, first), lead, &AT(r, 0, first), r_layout.column,
            steps.first == 0 ? block_top : first, first, width, box.part * GROUP + get_local_id(0),
            steps.parts * GROUP);

  T x[CELLS][DEPTH];
  FOR_MY_CELLS(c) {
    UNROLL for (int e = 0; e < DEPTH; ++e) {
      x[c][e] =
          COLUMN(c) < width && ROW(c, e) < height ? panel[ROW(c, e) + COLUMN(c) * lead] : ZERO;
    }
  }
  share_tail(&shared, x, steps.first - 1, steps.first - 1 - offset);

  for (int step = steps.first; step < steps.end; ++step) {
    const int j = step - 1;
    if (steps.parts > 1) {
      wait_for_locals();
      FOR_MY_CELLS(c) {
        if (step == 0 || COLUMN(c) < j || COLUMN(c) >= width) continue;
        T sum = ZERO;
        for (int part = SEGMENT(c); part < steps.parts; part += SEGMENTS) {
          sum += await_value(box, j, part, COLUMN(c));
        }
        shared.products[COLUMN(c)][SEGMENT(c)] = sum;
        if (SEGMENT(c) == SEGMENTS - 1)
          shared.tops[COLUMN(c)] = await_value(box, j, 0, TILE + COLUMN(c));
      }
      wait_for_locals();
    }

    FOR_EACH(k, max(j, 0), step > 0 ? width : 0) {
      const Reflection h = reflection_for(shared.tops[j], real_of(product_of(&shared, j)),
                                          always && first + step < rows);
      const T share =
          times(conjugate(h.tau), times(conjugate(h.head), shared.tops[k]) +
                                      times(conjugate(h.scale), product_of(&shared, k)));
      shared.multiples[k] = k == j ? h.scale : times(h.scale, share);
      if (k == j) shared.head = h.head;
      if (box.part > 0) continue;
      AT(r, first + j, first + k) =
          k == j ? from_real(h.image) : less_product(shared.tops[k], h.head, share);
    }
    wait_for_locals();

    FOR_MY_CELLS(c) {
      if (step == 0 || COLUMN(c) < j || COLUMN(c) >= width) continue;
      const T multiple = shared.multiples[COLUMN(c)];
      if (COLUMN(c) == j) {
        UNROLL for (int e = 0; e < DEPTH; ++e) x[c][e] = times(x[c][e], multiple);
      } else {
        UNROLL for (int e = 0; e < DEPTH; ++e) {
          x[c][e] = less_product(x[c][e], shared.tails[j & 1][ROW(c, e)], multiple);
        }
      }
      UNROLL for (int e = 0; e < TILE / SEGMENTS; ++e) {
        if (ROW(c, e) + offset == j) x[c][e] = COLUMN(c) == j ? shared.head : ZERO;
      }
    }
    share_tail(&shared, x, step, step - offset);
    wait_for_locals();

    FOR_MY_CELLS(c) {
      if (COLUMN(c) < step || COLUMN(c) >= width) continue;
      T sums[2] = {ZERO, ZERO};
      UNROLL for (int e = 0; e < DEPTH; ++e) {
        sums[e % 2] =
            less_product(sums[e % 2], -conjugate(shared.tails[step & 1][ROW(c, e)]), x[c][e]);
      }
      shared.products[COLUMN(c)][SEGMENT(c)] = sums[0] + sums[1];
      UNROLL for (int e = 0; e < TILE / SEGMENTS; ++e) {
        if (ROW(c, e) + offset == step) shared.tops[COLUMN(c)] = x[c][e];
      }
    }
    wait_for_locals();
    FOR_EACH(k, step, steps.parts > 1 ? width : 0) {
      post_value(box, step, k, product_of(&shared, k));
      if (box.part == 0) post_value(box, step, TILE + k, shared.tops[k]);
    }
  }

  FOR_MY_CELLS(c) {
    UNROLL for (int e = 0; e < DEPTH; ++e) {
      if (COLUMN(c) < width && ROW(c, e) < height) panel[ROW(c, e) + COLUMN(c) * lead] = x[c][e];
    }
  }
}
