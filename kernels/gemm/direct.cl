// Products too small or narrow for a tile, with one work-item to an element of C. The cache shares
// the operands among neighbours, and any strides will do. Part p of the depth is the positions p,
// p + parts, and so on, so that neighbours read neighbouring memory.

#include "gemm/product.shared.cl"

// Returns the last digit of `number`, and drops it.
INLINE uint take_digit(uint* number, Divisor base) {
  const uint whole = *number;
  *number = (ulong)whole * (uint)base.multiplier >> (uint)base.shift;
  return whole - *number * (uint)base.divisor;
}

#define OVERLAP 4

typedef struct {
  T a, b;
} Term;

INLINE Term term_at(int k, global const T* a, global const T* b, global const T* weights,
                    DirectProduct product) {
  Term term = {a[k * product.a.depth_stride], b[k * product.b.depth_stride]};
#if COMPLEX
  if (product.conjugates_a) term.a.y = -term.a.y;
  if (product.conjugates_b) term.b.y = -term.b.y;
#else
  if (A_WEIGHTED) term.a *= weights[k];
  if (B_WEIGHTED) term.b *= weights[k];
#endif
  return term;
}

INLINE T with_term(T sum, Term term) {
#if COMPLEX
  sum += term.a.x * term.b;
  return sum + term.a.y * (T)(-term.b.y, term.b.x);
#else
  return sum + term.a * term.b;
#endif
}

kernel void gemm(uint first_group, global const T* restrict a, global const T* restrict b,
                 global T* c, global const T* restrict weights, DirectProduct product, REAL alpha,
                 REAL beta) {
  if (ITEM_ID >= product.items) return;
  uint rest = ITEM_ID;
  const uint in_run = take_digit(&rest, product.rows_in_run);
  const uint column = take_digit(&rest, product.columns);
  const uint row = take_digit(&rest, product.runs) * (uint)product.rows_in_run.divisor + in_run;
  if (row >= product.m || (product.symmetric && row < column)) return;
  c += product.c.offset + rest * product.c.batch_stride;
  const int part = take_digit(&rest, product.parts);
  const int parts = product.parts.divisor;
  a += product.a.offset + rest * product.a.batch_stride + row * product.a.outer_stride;
  b += product.b.offset + rest * product.b.batch_stride + column * product.b.outer_stride;
  weights += product.weights.offset + rest * product.weights.batch_stride;

  T sum = 0;
  int k = part;
  // The loads of several terms must overlap.
  _Pragma("unroll 1") for (; k + (OVERLAP - 1) * parts < (int)product.k; k += OVERLAP * parts) {
    Term terms[OVERLAP];
    UNROLL for (int i = 0; i < OVERLAP; ++i) terms[i] =
        term_at(k + i * parts, a, b, weights, product);
    UNROLL for (int i = 0; i < OVERLAP; ++i) sum = with_term(sum, terms[i]);
  }
  UNROLL for (int i = 0; i < OVERLAP - 1; ++i, k += parts) {
    if (k < (int)product.k) sum = with_term(sum, term_at(k, a, b, weights, product));
  }
  global T* mine = c + row + column * product.c.lead;
  // With beta = 0 the old value may be a NaN.
  T value = beta == 0 ? alpha * sum : alpha * sum + beta * *mine;
#if FLOATING
  if (product.keeps_na && isnan(*(REAL*)&value)) {
    _Pragma("unroll 1") for (k = 0; k < (int)product.k; ++k) {
      if (IS_NA(T, a[k * product.a.depth_stride]) || IS_NA(T, b[k * product.b.depth_stride]) ||
          ((A_WEIGHTED || B_WEIGHTED) && IS_NA(T, weights[k]))) {
        value = NA(T);
      }
    }
  }
#endif
  *mine = value;
  if (!product.symmetric) return;
#if COMPLEX
  if (product.conjugates_a != product.conjugates_b) value.y *= row == column ? 0 : -1;
#endif
  c[column + row * product.c.lead] = value;
}
