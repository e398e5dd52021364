// Reduces a square matrix to tridiagonal form if it is symmetric (LAPACK's latrd), and else to
// bidiagonal form (labrd). Reflectors take the place of the columns that they clear.
//
// Updates are deferred, so the matrix as it now stands is A - own other', of whose factors `used`
// columns are filled. A reflection from the left adds a column to each, or two if it is from both
// sides. One from the right is the same on a copy of A', with the factors exchanged.
//
// Each reflection takes three steps, which all of a matrix's groups share.

#include "factor/householder.cl"
#include "factor/mailbox.cl"

// Steps on rows take TILE of them at a time, with LANES items to each. The step on columns has a
// TEAM of items to each.
#define LANES (GROUP > TILE ? GROUP / TILE : 1)
#define TEAM (GROUP < TILE ? GROUP : TILE)
#define TEAMS (GROUP / TEAM)

// The vectors that pass from step to step. Products and tops have places after the n-th for the
// columns of `own`, and then for x.
enum { X, PRODUCTS, TOPS, Y, OVERLAPS };

typedef struct {
  global T *a, *own, *other, *vectors;
  long lead, factor_lead, vector_lead;
  int n, column, top, used;
  bool is_symmetric;
  int part, parts;
} Stage;

#define A(i, j) stage.a[(i) + (j)*stage.lead]
#define OWN(i, k) stage.own[(i) + (k)*stage.factor_lead]
#define OTHER(i, k) stage.other[(i) + (k)*stage.factor_lead]
#define VECTOR(name, i) stage.vectors[(i) + (name)*stage.vector_lead]

#define FOR_MY_TILES(start) \
  for (int start = stage.column + stage.part * TILE; start < stage.n; start += stage.parts * TILE)

typedef struct {
  T weights[DEFERRED];
  T sums[(TILE + 1) * LANES];
  T runs[GROUP];
  Reflection h;
} Shared;

// Leaves in `sums` the lanes' shares of the products of TILE rows of a factor with the weights.
INLINE void multiply_rows(Stage stage, local Shared* shared, global const T* factor, int start,
                          int count) {
  wait_for_locals();
  FOR_EACH(cell, 0, TILE * LANES) {
    const int i = min(start + cell % TILE, stage.n - 1);
    T sum = ZERO;
    _Pragma("unroll 4") for (int k = cell / TILE; k < count; k += LANES) {
      sum = less_product(sum, -factor[i + k * stage.factor_lead], shared->weights[k]);
    }
    shared->sums[cell] = sum;
  }
  wait_for_locals();
}

INLINE T product_of_row(local const Shared* shared, int row) {
  T sum = ZERO;
  UNROLL for (int lane = 0; lane < LANES; ++lane) sum += shared->sums[lane * TILE + row];
  return sum;
}

// Finds x, the column as it now stands. Reflecting on both sides subtracts v w' + w v', and the
// last such w is y less a multiple of v, which had to wait for the sum of the overlaps.
INLINE void update_column(Stage stage, local Shared* shared, global REAL* diagonal) {
  const bool finishes_w = stage.is_symmetric && stage.used > 0;
  const int last = finishes_w ? stage.used - 2 : stage.used;
  FOR_EACH(k, 0, last) shared->weights[k] = conjugate(OTHER(stage.column, k));
  T overlap = ZERO;
  _Pragma("unroll 4") FOR_EACH(i, stage.column, finishes_w ? stage.n : 0) overlap +=
      VECTOR(OVERLAPS, i);
  shared->runs[get_local_id(0)] = overlap;
  sum_over_group(shared->runs, 1);
  const REAL share = real_of(shared->runs[0]) / 2;

  FOR_MY_TILES(start) {
    multiply_rows(stage, shared, stage.own, start, last);
    FOR_EACH(i, start, min(start + TILE, stage.n)) {
      T x = A(i, stage.column) - product_of_row(shared, i - start);
      if (finishes_w) {
        const T v = OWN(i, last), v_top = OWN(stage.column, last);
        const T w = VECTOR(Y, i) - v * share, w_top = VECTOR(Y, stage.column) - v_top * share;
        OWN(i, last + 1) = OTHER(i, last) = w;
        x = less_product(less_product(x, v, conjugate(w_top)), w, conjugate(v_top));
      }
      VECTOR(X, i) = x;
      if (stage.is_symmetric && i == stage.column) diagonal[i] = real_of(x);
    }
  }
}

// Multiplies the tail of x by each later column of A, each of `own`, and itself. That is all but a
// scale of their products with v, which is not yet known.
INLINE void multiply_columns(Stage stage, local Shared* shared) {
  const int team = get_local_id(0) / TEAM, member = get_local_id(0) % TEAM;
  const int end = stage.n + stage.used + 1;
  global const T* x = &VECTOR(X, 0);
  const int rounds = (end - stage.column - 2) / (stage.parts * TEAMS) + 1;
  for (int turn = 0; turn < rounds; ++turn) {
    // Every other pass runs backwards, and so starts with what is still in the cache.
    const int round = stage.column % 2 ? rounds - 1 - turn : turn;
    const int j = stage.column + 1 + (round * TEAMS + team) * stage.parts + stage.part;
    global const T* column = j < stage.n ? &A(0, j) : j < end - 1 ? &OWN(0, j - stage.n) : x;
    T sums[4] = {ZERO, ZERO, ZERO, ZERO};
    // Starting at a whole number of teams keeps the reads aligned.
    for (int i = stage.top / TEAM * TEAM + member; i < stage.n && j < end; i += BATCH * TEAM) {
      T values[BATCH];
      UNROLL for (int u = 0; u < BATCH; ++u) {
        values[u] = i + u * TEAM < stage.n ? column[i + u * TEAM] : ZERO;
      }
      if (i == stage.top) VECTOR(TOPS, j) = conjugate(values[0]);
      UNROLL for (int u = 0; u < BATCH; ++u) {
        if (i + u * TEAM <= stage.top || i + u * TEAM >= stage.n) continue;
        sums[u % 4] = less_product(sums[u % 4], -conjugate(values[u]), x[i + u * TEAM]);
      }
    }
    wait_for_locals();
    shared->sums[team * (TEAM + 1) + member] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    wait_for_locals();
    if (member == 0 && j < end) {
      T halves[2] = {ZERO, ZERO};
      UNROLL for (int m = 0; m < TEAM; ++m) halves[m % 2] += shared->sums[team * (TEAM + 1) + m];
      VECTOR(PRODUCTS, j) = halves[0] + halves[1];
    }
  }
}

INLINE T product_with_v(Stage stage, Reflection h, int j) {
  return times(VECTOR(PRODUCTS, j), h.scale) + times(VECTOR(TOPS, j), h.head);
}

// Finds v, and y = tau A' v for the matrix as it now stands.
INLINE void reflect(Stage stage, local Shared* shared, global REAL* off_diagonal) {
  FOR_EACH(k, 0, stage.used + 1) {
    const Reflection h = reflection_for(VECTOR(X, stage.top),
                                        real_of(VECTOR(PRODUCTS, stage.n + stage.used)), false);
    if (k < stage.used) shared->weights[k] = product_with_v(stage, h, stage.n + k);
    if (k == 0) shared->h = h;
    if (k == 0 && stage.part == 0) *off_diagonal = h.image;
  }
  for (int i = stage.part * GROUP + get_local_id(0); i < stage.column; i += stage.parts * GROUP) {
    A(i, stage.column) = ZERO;
  }
  FOR_MY_TILES(start) {
    multiply_rows(stage, shared, stage.other, start, stage.used);
    FOR_EACH(i, start, min(start + TILE, stage.n)) {
      const Reflection h = shared->h;
      const T v = i < stage.top ? ZERO : i == stage.top ? h.head : times(VECTOR(X, i), h.scale);
      const T y =
          i == stage.column
              ? ZERO
              : times(h.tau, product_with_v(stage, h, i) - product_of_row(shared, i - start));
      A(i, stage.column) = OWN(i, stage.used) = v;
      if (stage.is_symmetric) {
        OTHER(i, stage.used + 1) = v;
        VECTOR(Y, i) = y;
        VECTOR(OVERLAPS, i) = times(h.tau, times(conjugate(y), v));
      } else {
        OTHER(i, stage.used) = y;
      }
    }
  }
}

// The factors are empty at `first_reflection`. Step 0 is that one's first, which the launch before
// took, before the factors were emptied. `band` has two columns of `band_rows`.
GROUP_KERNEL(GROUP)
void reduce_to_band(uint first_group, COOPERATING, STACK(a), STACK(adjoint), STACK(left),
                    STACK(right), STACK(vectors), global REAL* band, int band_rows, int n,
                    int is_symmetric, int first_reflection, int first_step) {
  local Shared shared;
  const Mailbox box = mailbox_of(GROUP_ID, mail, steps);
  const long matrix = box.matrix;
  band += matrix * 2 * band_rows;
  for (int step = steps.first; step < steps.end; ++step) {
    const int done = (first_step + step) / 3;
    const int reflection = first_reflection + done;
    const bool from_right = !is_symmetric && reflection % 2;
    const int column = is_symmetric ? reflection : reflection / 2;
    const Stage stage = {from_right ? &AT(adjoint, 0, 0) : &AT(a, 0, 0),
                         from_right ? &AT(right, 0, 0) : &AT(left, 0, 0),
                         from_right ? &AT(left, 0, 0) : &AT(right, 0, 0),
                         &AT(vectors, 0, 0),
                         from_right ? adjoint_layout.column : a_layout.column,
                         left_layout.column,
                         vectors_layout.column,
                         n,
                         column,
                         column + (is_symmetric || from_right),
                         is_symmetric ? 2 * done : done,
                         is_symmetric,
                         box.part,
                         steps.parts};
    if ((first_step + step) % 3 == 0) {
      update_column(stage, &shared, band);
    } else if ((first_step + step) % 3 == 1) {
      multiply_columns(stage, &shared);
    } else {
      reflect(stage, &shared, &band[band_rows + reflection]);
    }
    if (step + 1 < steps.end) wait_for_parts(box, step);
  }
}
