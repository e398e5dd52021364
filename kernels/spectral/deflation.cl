// Takes out of D + z z' the eigenvalues that need no secular equation (LAPACK's laed2 and lasd2).
// Poles are visited in ascending order. One whose z is negligible is an eigenvalue already. One
// that is close to the last term's pole joins that term: a rotation moves its z there, and leaves
// an eigenvalue. So a term stands for a run of the halves' vectors, weighted by their z, and every
// element of an eigenvector can be written down with no chain of rotations to follow.

#include "spectral/secular_equation.cl"

#define NO_TERM (-1)

// What became of one of the halves' vectors.
typedef struct {
  T z;
  int term;
  // Its place in the order of the poles.
  int order;
} Member;

// The eigenvector that was left when the member with this `order` was visited. It has `own` of
// that member, and of each earlier one of the term, `earlier` times its z.
typedef struct {
  T own, earlier;
  int term, order;
} Deflated;

typedef struct {
  // What the poles were divided by.
  T scale;
  T z_squared;
  int terms;
} Summary;

// A block's terms fill its arrays from the front, and its deflated eigenvalues from the back.
typedef struct {
  global Term* terms;
  global Deflated* deflated;
  global T* eigenvalues;
  int first_deflated;
  bool is_singular;
  T tolerance, least_z;
  Summary summary;
  Term last;
} Deflation;

INLINE void leave_eigenvalue(Deflation* state, T pole, Deflated vector) {
  --state->first_deflated;
  state->eigenvalues[state->first_deflated] = pole * state->summary.scale;
  state->deflated[state->first_deflated] = vector;
}

// The first term of an SVD has the pole 0, and is joined by the other poles that are negligible.
INLINE bool joins_last_term(const Deflation* state, T pole, T z) {
  if (state->summary.terms == 0) return false;
  if (state->is_singular && state->summary.terms == 1) return pole <= state->tolerance;
  const Term last = state->last;
  return fabs((pole - last.pole) * z * last.z) <= state->tolerance * (z * z + last.z * last.z);
}

INLINE void join_last_term(Deflation* state, T pole, T z, int order) {
  const Term last = state->last;
  const T length = sqrt(z * z + last.z * last.z);
  const T sine = last.z / length;
  const Deflated vector = {-sine, z / (length * last.z), state->summary.terms - 1, order};
  const bool is_at_zero = state->is_singular && state->summary.terms == 1;
  const T shift = sine * sine * (pole - last.pole);
  leave_eigenvalue(state, is_at_zero ? pole : last.pole + shift, vector);
  state->last.pole = is_at_zero ? 0 : pole - shift;
  state->last.z = length;
}

// Returns the term that it belongs to.
INLINE int visit(Deflation* state, T pole, T z, int order) {
  if (fabs(z) < state->least_z) {
    const Deflated vector = {1, 0, NO_TERM, order};
    leave_eigenvalue(state, pole, vector);
    return NO_TERM;
  }
  if (joins_last_term(state, pole, z)) {
    join_last_term(state, pole, z, order);
  } else {
    state->last.pole = state->is_singular && order == 0 ? 0 : pole;
    state->last.z = fabs(z);
    ++state->summary.terms;
  }
  state->terms[state->summary.terms - 1] = state->last;
  state->summary.z_squared += z * z;
  return state->summary.terms - 1;
}
