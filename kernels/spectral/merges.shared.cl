// One level of divide and conquer, which joins blocks of `half_size` rows in pairs.
typedef struct {
  int64 matrices;
  int n;
  // The room for each matrix in every array: a whole number of blocks. The last ones may be short,
  // or empty.
  int padded;
  int half_size;
  // The items that share the work for one eigenvalue.
  int team;
  // Whether the band is bidiagonal, and its singular values are wanted.
  int is_singular;
  int is_last;
} Level;

// The room that the host gives to the structs of secular_equation.cl and deflation.cl.
enum { kTermReals = 2, kRootReals = 2, kMemberBytes = 16, kDeflatedBytes = 24, kSummaryBytes = 24 };
