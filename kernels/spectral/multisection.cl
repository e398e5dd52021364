// Eigenvalues of symmetric tridiagonal matrices, whose norm is at least 1 or else 0, from Sturm
// counts (LAPACK's stebz). A team cuts the bracket of one eigenvalue at as many points as it has
// items.

#include "spectral/teams.cl"

// Equal products must cancel, or the singular values of a diagonal matrix would not be exact.
#pragma OPENCL FP_CONTRACT OFF

// Eigenvalues are found to their last digit, or else to this.
#define RESOLUTION (EPSILON * EPSILON)

// Scaling every few rows keeps the minors in range: a row shrinks them by RESOLUTION^2 at most.
#define ROWS_BETWEEN_SCALINGS (sizeof(T) == 8 ? 4 : 1)

#ifdef cl_khr_fp64
INLINE double inverse_power_double(double x) {
  return as_double(0x7FE0000000000000ul - (as_ulong(x) & 0x7FF0000000000000ul));
}
#endif
INLINE float inverse_power_float(float x) {
  return as_float(0x7F000000u - (as_uint(x) & 0x7F800000u));
}
// One over the power of two at or below x.
#define inverse_power PASTE(inverse_power_, T)

// The last two leading minors of the matrix less x I. Unlike their quotients, they need no
// division.
typedef struct {
  T last, previous, coupling_squared;
  bool is_negative;
  int sign_changes;
} Minors;

// A zero minor keeps the sign before it. After a negligible coupling, the minors start afresh.
INLINE void add_row(Minors* minors, T shifted_diagonal, T coupling) {
  const T next = shifted_diagonal * minors->last - minors->coupling_squared * minors->previous;
  const bool is_negative = next == 0 ? minors->is_negative : signbit(next);
  const bool splits = fabs(coupling) <= RESOLUTION;
  minors->sign_changes += is_negative != minors->is_negative;
  minors->is_negative = is_negative && !splits;
  minors->previous = splits ? 0 : minors->last;
  minors->last = splits ? 1 : next;
  minors->coupling_squared = coupling * coupling;
}

INLINE int count_below(global const T* diagonal, global const T* couplings, int n, T x) {
  Minors minors = {1, 0, 0, false, 0};
  int i = 0;
  for (; i + ROWS_BETWEEN_SCALINGS <= n; i += ROWS_BETWEEN_SCALINGS) {
    UNROLL for (int k = 0; k < ROWS_BETWEEN_SCALINGS; ++k) {
      add_row(&minors, diagonal[i + k] - x, couplings[i + k]);
    }
    const T factor = inverse_power(fabs(minors.last) + fabs(minors.previous));
    minors.last *= factor;
    minors.previous *= factor;
  }
  for (; i < n; ++i) add_row(&minors, diagonal[i] - x, couplings[i]);
  return minors.sign_changes;
}

typedef struct {
  T low, high;
} Bracket;
CHECK_FITS(Bracket, 2 * sizeof(T));

// From Gershgorin's discs. Its width is a power of two.
INLINE Bracket whole_spectrum(global const T* diagonal, global const T* couplings, int n) {
  T largest = 1;
  for (int i = 0; i < n; ++i) largest = fmax(largest, fabs(diagonal[i]) + 2 * fabs(couplings[i]));
  const T bound = ldexp((T)4, ilogb(largest));
  const Bracket bracket = {-bound, bound};
  return bracket;
}

INLINE bool can_narrow(Bracket bracket) {
  const T middle = (bracket.low + bracket.high) / 2;
  return bracket.low < middle && middle < bracket.high && bracket.high - bracket.low > RESOLUTION;
}

INLINE T cut_of(Bracket bracket, int lane, Team team) {
  return bracket.low + (bracket.high - bracket.low) * ((T)(lane + 1) / (team.size + 1));
}

// Goes on from `brackets`, unless it `starts`, for at most `rounds`. It finds the `wanted` largest
// eigenvalues: ascending, or descending as singular values. The band's columns are contiguous.
kernel void multisect(uint first_group, STACK(band), long count, int n, int wanted, int is_singular,
                      int team_size, int starts, int rounds, global Bracket* brackets,
                      global const int* exponents, global T* values) {
  local T cuts[GROUP];
  local int is_above[GROUP];
  local int last_busy_round;
  const Team team = team_of(GROUP_ID, team_size);
  const bool has_task = team.task < count * wanted;
  const long matrix = has_task ? team.task / wanted : 0;
  const int rank = is_singular ? n - 1 - team.task % wanted : team.task % wanted;
  global const T *diagonal = &AT(band, 0, 0), *couplings = &AT(band, 0, 1);
  Bracket bracket = {0, 0};
  if (has_task) bracket = starts ? whole_spectrum(diagonal, couplings, n) : brackets[team.task];
  if (get_local_id(0) == 0) last_busy_round = -1;
  wait_for_group();

  bool is_busy = true;
  for (int round = 0; is_busy && round < rounds; ++round) {
    const bool narrows = can_narrow(bracket);
    if (narrows) {
      const T cut = cut_of(bracket, team.lane, team);
      cuts[get_local_id(0)] = cut;
      is_above[get_local_id(0)] = count_below(diagonal, couplings, n, cut) > rank;
      last_busy_round = round;
    }
    wait_for_locals();
    const int first = team.place * team.size, end = narrows ? first + team.size : first;
    int above = first;
    while (above < end && !is_above[above]) ++above;
    if (above > first) bracket.low = cuts[above - 1];
    if (above < end) bracket.high = cuts[above];
    is_busy = last_busy_round == round;
    wait_for_locals();
  }

  if (!has_task || team.lane > 0) return;
  brackets[team.task] = bracket;
  const T value = is_singular ? fmax(bracket.low, 0) : bracket.low;
  values[team.task] = fabs(value) <= RESOLUTION ? 0 : ldexp(value, exponents[matrix]);
}
