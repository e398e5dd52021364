// Probabilities are carried as the logarithm of a tail that is not near 1, so that none underflows
// and the other tail loses nothing.

#include "special/real_type.cl"

typedef struct {
  T log_p;
  int lower;
  // The size of log_p's derivative by the logarithm of the variable, or of its odds.
  T slope;
} NAMED(Tail);

// log(1 - exp(x)), as in Maechler, "Accurately computing log(1 - exp(-|a|))", 2012.
T NAMED(log_complement)(T x) { return x > -LOG_2 ? log(-expm1(x)) : log1p(-exp(x)); }

T NAMED(log_of_tail)(NAMED(Tail) tail, bool lower) {
  return tail.lower == lower ? tail.log_p : NAMED(log_complement)(tail.log_p);
}

T NAMED(probability)(NAMED(Tail) tail, bool lower, bool logged) {
  if (logged) return NAMED(log_of_tail)(tail, lower);
  return tail.lower == lower ? exp(tail.log_p) : 0 - expm1(tail.log_p);
}

// A probability of 1 or 0.
T NAMED(certainty)(bool holds, bool logged) { return logged ? (holds ? 0 : -INFINITY) : holds; }

// The smaller tail of a quantile function's argument. log_p is NaN if that is no probability.
NAMED(Tail) NAMED(smaller_tail)(T p, bool lower, bool logged) {
  const bool small = p <= (logged ? -LOG_2 : HALF);
  const NAMED(Tail) tail = {small && logged ? p
                                            : log(small    ? p
                                                  : logged ? -expm1(p)
                                                           : 1 - p),
                            small == lower, 0};
  return tail;
}
