// Reduces a square matrix to tridiagonal form if it is symmetric (LAPACK's latrd), and else to
// bidiagonal form (labrd). Reflectors take the place of the columns that they clear.
//
// Updates are deferred, so the matrix as it now stands is A - own other', of whose factors `used`
// columns are filled. A reflection from the left adds a column to each, or two if it is from both
// sides. One from the right is the same on a copy of A', with the factors exchanged.
//
// A reflection takes two steps, which all of a matrix's groups share. Its v is `head` in row `top`
// and then a multiple of the tail of the column x. So the first step multiplies by that tail before
// the multiple is known, and notes each column's element in row `top`. Those are all that the
// second needs to find v, the update, and the next x.

#include "factor/householder.cl"
#include "factor/mailbox.cl"

// The vectors that pass from step to step. Products and tops have places after the n-th for the
// columns of `own`, and then for x.
enum { X, PRODUCTS, TOPS, OVERLAPS };

typedef struct {
  global T *a, *own, *other, *vectors;
  long lead;
  int factor_lead, vector_lead;
  int n, column, top, used;
  bool is_symmetric;
  int part, parts;
} Stage;

#define A(i, j) stage.a[(i) + (j)*stage.lead]
#define OWN(i, k) stage.own[(i) + (k)*stage.factor_lead]
#define OTHER(i, k) stage.other[(i) + (k)*stage.factor_lead]
#define VECTOR(name, i) stage.vectors[(i) + (name)*stage.vector_lead]

// The first step has a TEAM of items to a column.
#define TEAM (GROUP < TILE ? GROUP : TILE)
#define TEAMS (GROUP / TEAM)

// Multiplies the tail of x by each later column of A, each of `own`, and itself.
INLINE void multiply_columns(Stage stage, local T* sums) {
  const int team = get_local_id(0) / TEAM, member = get_local_id(0) % TEAM;
  const int end = stage.n + stage.used + 1;
  global const T* x = &VECTOR(X, 0);
  const int rounds = (end - stage.column - 2) / (stage.parts * TEAMS) + 1;
  for (int turn = 0; turn < rounds; ++turn) {
    // Every other pass runs backwards, and so starts with what is still in the cache.
    const int round = stage.column % 2 ? rounds - 1 - turn : turn;
    const int j = stage.column + 1 + (round * TEAMS + team) * stage.parts + stage.part;
    global const T* column = j < stage.n ? &A(0, j) : j < end - 1 ? &OWN(0, j - stage.n) : x;
    const T top = column[stage.top];
    const T own_x = j > stage.top && j < stage.n ? x[j] : ZERO;
    T partial[4] = {ZERO, ZERO, ZERO, ZERO};
    // Starting at a whole number of teams keeps the reads aligned.
    for (int i = stage.top / TEAM * TEAM + member; i < stage.n && j < end; i += BATCH * TEAM) {
      T values[BATCH], weights[BATCH];
      UNROLL for (int u = 0; u < BATCH; ++u) {
        const bool is_in_tail = (u > 0 || i > stage.top) && i + u * TEAM < stage.n;
        values[u] = is_in_tail ? column[i + u * TEAM] : ZERO;
        weights[u] = is_in_tail ? x[i + u * TEAM] : ZERO;
      }
      UNROLL for (int u = 0; u < BATCH; ++u) {
        partial[u % 4] = less_product(partial[u % 4], -conjugate(values[u]), weights[u]);
      }
    }
    local T* own_sums = sums + (turn % 2 * TEAMS + team) * (TEAM + 1);
    own_sums[member] = (partial[0] + partial[1]) + (partial[2] + partial[3]);
    wait_for_locals();
    if (member > 0 || j >= end) continue;
    UNROLL for (int m = 0; m < 4; ++m) partial[m] = ZERO;
    UNROLL for (int m = 0; m < TEAM; ++m) partial[m % 4] += own_sums[m];
    const T product = (partial[0] + partial[1]) + (partial[2] + partial[3]);
    VECTOR(PRODUCTS, j) = product;
    VECTOR(TOPS, j) = conjugate(top);
    VECTOR(OVERLAPS, j) = times(conjugate(own_x), product);
  }
}

// The second step takes TILE - 1 rows at a time, and row `top` as the last of the TILE, with LANES
// items to each.
#define LANES (GROUP > TILE ? GROUP / TILE : 1)
#define ROW_IN_SLOT(slot) ((slot) == TILE - 1 ? stage.top : min(start + (slot), stage.n - 1))

// For each of those rows, its product and its top in the matrix as it now stands. The third kind
// adds up, over all slots, to x' A x for the tail x of a symmetric matrix.
enum { OF_PRODUCT, OF_TOP, OF_FORM, KINDS };

INLINE void bring_up_to_date(Stage stage, int start, local T* sums, local T totals[KINDS][TILE]) {
  FOR_EACH(cell, 0, TILE * LANES) {
    const int i = ROW_IN_SLOT(cell % TILE), lane = cell / TILE;
    const bool has_products = lane == 0 && i > stage.column;
    T product = has_products ? VECTOR(PRODUCTS, i) : ZERO;
    T top = has_products ? VECTOR(TOPS, i) : ZERO;
    T form = ZERO;
    _Pragma("unroll 4") for (int pass = 0; pass < DEFERRED / LANES; ++pass) {
      const int k = pass * LANES + lane;
      const T factor = k < stage.used ? OTHER(i, k) : ZERO;
      product = less_product(product, factor, VECTOR(PRODUCTS, stage.n + min(k, stage.used)));
      top = less_product(top, factor, VECTOR(TOPS, stage.n + min(k, stage.used)));
    }
    // A symmetric matrix's `other` is its `own` with each pair of columns exchanged.
    for (int k = cell; k < stage.used && stage.is_symmetric; k += TILE * LANES) {
      form = less_product(form, conjugate(VECTOR(PRODUCTS, stage.n + (k ^ 1))),
                          VECTOR(PRODUCTS, stage.n + k));
    }
    for (int j = stage.top + cell; j < stage.n && stage.is_symmetric; j += 8 * TILE * LANES) {
      UNROLL for (int u = 0; u < 8; ++u) {
        form += j + u * TILE * LANES < stage.n ? VECTOR(OVERLAPS, j + u * TILE * LANES) : ZERO;
      }
    }
    sums[OF_PRODUCT * TILE * LANES + cell] = product;
    sums[OF_TOP * TILE * LANES + cell] = top;
    sums[OF_FORM * TILE * LANES + cell] = form;
  }
  wait_for_locals();
  FOR_EACH(cell, 0, KINDS * TILE) {
    const int kind = cell / TILE, slot = cell % TILE;
    T halves[2] = {ZERO, ZERO};
    UNROLL for (int lane = 0; lane < LANES; ++lane) halves[lane % 2] +=
        sums[(kind * LANES + lane) * TILE + slot];
    totals[kind][slot] = halves[0] + halves[1];
  }
  wait_for_locals();
}

// An element of y = tau A' v.
INLINE T update_in_slot(Reflection h, local T totals[KINDS][TILE], int slot) {
  return times(h.tau,
               times(totals[OF_PRODUCT][slot], h.scale) + times(totals[OF_TOP][slot], h.head));
}

// Reflecting on both sides subtracts v w' + w v', where w is y less this multiple of v: half of
// |tau|^2 v' A v.
INLINE REAL multiple_of_v(Reflection h, local T totals[KINDS][TILE]) {
  REAL parts[4] = {0, 0, 0, 0};
  UNROLL for (int slot = 0; slot < TILE; ++slot) parts[slot % 4] += real_of(totals[OF_FORM][slot]);
  const REAL tails = (parts[0] + parts[1]) + (parts[2] + parts[3]);
  const REAL across =
      real_of(times(conjugate(h.head), times(h.scale, totals[OF_PRODUCT][TILE - 1])));
  const REAL heads = modulus_squared(h.head) * real_of(totals[OF_TOP][TILE - 1]);
  return modulus_squared(h.tau) * (modulus_squared(h.scale) * tails + 2 * across + heads) / 2;
}

INLINE void reflect(Stage stage, local T* sums, local T totals[KINDS][TILE], global REAL* diagonal,
                    global REAL* off_diagonal) {
  for (int i = stage.part * GROUP + get_local_id(0); i < stage.column; i += stage.parts * GROUP) {
    A(i, stage.column) = ZERO;
  }
  const T first = conjugate(VECTOR(TOPS, stage.n + stage.used));
  const REAL tail_squared = real_of(VECTOR(PRODUCTS, stage.n + stage.used));
  for (int start = stage.column + stage.part * (TILE - 1); start < stage.n;
       start += stage.parts * (TILE - 1)) {
    bring_up_to_date(stage, start, sums, totals);
    FOR_EACH(i, start, min(start + TILE - 1, stage.n)) {
      const T x = VECTOR(X, i);
      const Reflection h = reflection_for(first, tail_squared, false);
      const T v = i < stage.top ? ZERO : i == stage.top ? h.head : times(x, h.scale);
      T y = i == stage.column ? ZERO : update_in_slot(h, totals, i - start);
      T next_x = totals[OF_TOP][i - start];
      if (stage.is_symmetric) {
        const REAL multiple = multiple_of_v(h, totals);
        y -= v * multiple;
        next_x = less_product(next_x, v,
                              conjugate(update_in_slot(h, totals, TILE - 1) - h.head * multiple));
        OWN(i, stage.used + 1) = y;
        OTHER(i, stage.used + 1) = v;
      }
      next_x = less_product(next_x, y, conjugate(h.head));
      A(i, stage.column) = OWN(i, stage.used) = v;
      OTHER(i, stage.used) = y;
      VECTOR(X, i) = next_x;
      if (i == stage.top) *off_diagonal = h.image;
      if (i == stage.top && stage.is_symmetric) diagonal[i] = real_of(next_x);
    }
  }
}

// The factors are empty at `first_reflection`. Before the very first, a step of its own copies x.
// `band` has two columns of `band_rows`.
GROUP_KERNEL(GROUP)
void reduce_to_band(uint first_group, COOPERATING, STACK(a), STACK(adjoint), STACK(left),
                    STACK(right), STACK(vectors), global REAL* band, int band_rows, int n,
                    int is_symmetric, int first_reflection) {
  local T sums[KINDS * TILE * LANES];
  local T totals[KINDS][TILE];
  const Mailbox box = mailbox_of(GROUP_ID, mail, steps);
  const long matrix = box.matrix;
  band += matrix * 2 * band_rows;
  for (int step = steps.first; step < steps.end; ++step) {
    const int turn = step - (first_reflection == 0);
    const int done = turn / 2;
    const int reflection = first_reflection + done;
    const bool from_right = !is_symmetric && reflection % 2;
    const int column = is_symmetric ? reflection : reflection / 2;
    const Stage stage = {.a = from_right ? &AT(adjoint, 0, 0) : &AT(a, 0, 0),
                         .own = from_right ? &AT(right, 0, 0) : &AT(left, 0, 0),
                         .other = from_right ? &AT(left, 0, 0) : &AT(right, 0, 0),
                         .vectors = &AT(vectors, 0, 0),
                         .lead = from_right ? adjoint_layout.column : a_layout.column,
                         .factor_lead = left_layout.column,
                         .vector_lead = vectors_layout.column,
                         .n = n,
                         .column = column,
                         .top = column + (is_symmetric || from_right),
                         .used = is_symmetric ? 2 * done : done,
                         .is_symmetric = is_symmetric,
                         .part = box.part,
                         .parts = steps.parts};
    if (turn < 0) {
      FOR_EACH(i, 0, box.part == 0 ? n : 0) {
        VECTOR(X, i) = A(i, 0);
        if (i == 0 && is_symmetric) band[0] = real_of(A(0, 0));
      }
    } else if (turn % 2 == 0) {
      multiply_columns(stage, sums);
    } else {
      reflect(stage, sums, totals, band, &band[band_rows + reflection]);
    }
    if (step + 1 < steps.end) wait_for_parts(box, step);
  }
}
