// Eigenproblems of symmetric tridiagonal matrices whose norm is near 1. There is an item for each
// eigenvalue.

#include "factor/stacks.cl"

// The eigenvalues alone, ascending, by bisection on Sturm counts.
kernel void bisect(uint first_group, STACK(band), STACK(values), int n, long items) {
  if (ITEM_ID >= items) return;
  const long matrix = ITEM_ID / n;
  const int rank = ITEM_ID % n;
  T largest = 0;
  for (int i = 0; i < n; ++i) largest = fmax(largest, fabs(AT(band, i, 0)) + fabs(AT(band, i, 1)));
  T low = -4 * largest, high = 4 * largest;
  for (T x = 0; low < x && x < high && high - low > EPSILON * EPSILON * largest;
       x = (low + high) / 2) {
    int below = 0;
    T carried = 0;
    for (int i = 0; i < n; ++i) {
      const T pivot = AT(band, i, 0) - x - carried;
      below += pivot < 0;
      carried =
          AT(band, i, 1) * AT(band, i, 1) / (pivot < 0 ? fmin(pivot, -TINY) : fmax(pivot, TINY));
    }
    if (below > rank) {
      high = x;
    } else {
      low = x;
    }
  }
  AT(values, rank, 0) = low;
}

// Divide and conquer. Merging two halves leaves the eigenproblem of D + z z', in blocks of `size`.
// `Term` and `Origin` are filled in by cpp/spectral/tridiagonal.cpp: a block starts with the terms
// of its secular equation, poles ascending, and ends with those that were deflated.

typedef struct {
  T pole, z;
  // The rotation that deflated it.
  T cosine, sine;
} Term;

typedef struct {
  // The eigenvector of a half that it stands for, and that with which it was rotated, or -1.
  int source, partner;
  // How many of the block's terms are not deflated.
  int kept;
} Origin;

// An eigenvalue as an offset from the nearest pole, so that its distance from each is exact.
typedef struct {
  T pole, offset;
} Root;

#define distance_to(pole_value, root) ((pole_value) - (root).pole - (root).offset)

#define BLOCK_PARAMETERS \
  global const Term *terms, global const Origin *origins, int n, int size, long items

#define FIND_BLOCK                         \
  if (ITEM_ID >= items) return;            \
  const int j = (int)(ITEM_ID % n) % size; \
  const long start = ITEM_ID - j;          \
  terms += start;                          \
  origins += start;                        \
  const int kept = origins[0].kept

typedef struct {
  T value, slope;
} Sum;

// Of z^2 / (pole - x). Callers sum towards x, so that small terms come first.
INLINE Sum secular_sum(global const Term* terms, int from, int until, int step, Root x) {
  Sum sum = {0, 0};
  for (int i = from; i != until; i += step) {
    const T ratio = terms[i].z / distance_to(terms[i].pole, x);
    sum.value += terms[i].z * ratio;
    sum.slope += ratio * ratio;
  }
  return sum;
}

// The root after pole j, by Li's "middle way" inside a bracket that only shrinks.
INLINE Root secular_root(global const Term* terms, int kept, int j) {
  const bool last = j == kept - 1;
  Root x = {terms[j].pole, last ? 0 : (terms[j + 1].pole - terms[j].pole) / 2};
  for (int i = 0; last && i < kept; ++i) x.offset += terms[i].z * terms[i].z;
  T low = 0, high = 0;
  for (int round = 0; round < 200; ++round) {
    const Sum left = secular_sum(terms, 0, j + 1, 1, x);
    const Sum right = secular_sum(terms, kept - 1, j, -1, x);
    const T f = 1 + left.value + right.value;
    if (fabs(f) <= 2 * EPSILON * (1 - left.value + right.value)) break;
    if (round == 0 && (f > 0 || last)) {
      low = terms[j].z * terms[j].z / (1 + right.value) / 2;
      high = 2 * x.offset;
    } else if (round == 0) {
      x = (Root){terms[j + 1].pole, -x.offset};
      high = terms[j + 1].z * terms[j + 1].z / left.value / 2;
    }
    if (f > 0) {
      high = x.offset;
    } else {
      low = x.offset;
    }
    if (high - low <= 2 * EPSILON * fabs(x.offset)) break;

    const T below = distance_to(terms[j].pole, x);
    const T above = last ? 0 : distance_to(terms[j + 1].pole, x);
    const T a = (below + above) * f - below * above * (left.slope + right.slope);
    const T b = below * above * f;
    const T c = f - below * left.slope - above * right.slope;
    const T radical = sqrt(fabs(a * a - 4 * b * c));
    const T step = last ? a / c : a <= 0 ? (a - radical) / (2 * c) : 2 * b / (a + radical);
    if (fabs(step) <= EPSILON * fabs(x.offset)) break;
    x.offset += step;
    const bool is_slow = round > 12 && round % 2 == 0;
    if (is_slow || !(low < x.offset && x.offset < high)) {
      x.offset = copysign(sqrt(fabs(low)) * sqrt(fabs(high)), low);
    }
  }
  return x;
}

kernel void find_roots(uint first_group, BLOCK_PARAMETERS, global Root* roots, global T* values) {
  FIND_BLOCK;
  const Root root = j < kept ? secular_root(terms, kept, j) : (Root){terms[j].pole, 0};
  roots[start + j] = root;
  values[start + j] = root.pole + root.offset;
}

// The z for which the computed roots are exact, which makes the vectors orthogonal (Gu, Eisenstat).
kernel void fit_z(uint first_group, BLOCK_PARAMETERS, global const Root* roots, global T* fitted) {
  FIND_BLOCK;
  if (j >= kept) return;
  const T pole = terms[j].pole;
  T square = 1;
  for (int i = 0; i < kept; ++i) {
    square *= distance_to(pole, roots[start + i]) / (i == j ? 1 : pole - terms[i].pole);
  }
  fitted[start + j] = copysign(sqrt(fabs(square)), terms[j].z);
}

// Writes each eigenvector, in the basis of the halves' vectors, to a column of a diagonal block.
kernel void find_vectors(uint first_group, BLOCK_PARAMETERS, global const Root* roots,
                         global const T* fitted, STACK(mixing)) {
  FIND_BLOCK;
  const long matrix = start / n;
  const int corner = start % n;
  const int count = min(size, n - corner);
  const Root root = roots[start + j];
#define MIXING(i) AT(mixing, corner + (i), corner + j)
#define COMPONENT(i) (fitted[start + (i)] / distance_to(terms[i].pole, root))
  T squares = 0;
  for (int i = 0; j < kept && i < kept; ++i) squares += COMPONENT(i) * COMPONENT(i);
  const T scale = 1 / sqrt(squares);
  for (int i = 0; i < count; ++i) {
    MIXING(origins[i].source) = j < kept && i < kept ? scale * COMPONENT(i) : i == j;
  }
  for (int i = kept; i < count; ++i) {
    if (origins[i].partner < 0) continue;
    const T own = MIXING(origins[i].source), partners = MIXING(origins[i].partner);
    MIXING(origins[i].source) = terms[i].cosine * own + terms[i].sine * partners;
    MIXING(origins[i].partner) = terms[i].cosine * partners - terms[i].sine * own;
  }
}
