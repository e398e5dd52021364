// Matrices that one group holds in local memory have at most this many columns each, and in all.
enum { kJacobiSide = 32, kJacobiColumns = 128 };

// How they lie there.
typedef struct {
  int matrices;
  // The items that work on each.
  int team;
  // At least `side`.
  int rows;
  // The columns that are rotated, rounded up to an even number.
  int side;
  // The columns that are kept, which for a complete U are more.
  int width;
  // From one column to the next. It is odd, so that a row lies in different banks.
  int stride;
} JacobiPacking;

// What became of a group's matrices.
enum { kJacobiSolved, kJacobiStalled, kJacobiNotFinite };
