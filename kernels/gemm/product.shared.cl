// The argument that describes a product to its kernel.

// Tiles that run at the same time form a band this many tall, and so share operands in the cache.
enum { kBandTiles = 8 };

typedef struct {
  int64 offset;
  int64 lead;
  int64 batch_stride;
} Placement;

typedef struct {
  int64 m, n, k;
  Placement a, b, c, weights;
  // The depth is cut into parts, and each writes a matrix of its own.
  int64 parts, part_depth;
  // Computes the lower triangle alone, and stores it in the upper one too.
  int64 symmetric, mirrored;
  // In one matrix. A symmetric product has none to the right of each band's part of the diagonal,
  // and in its last band none above the diagonal.
  int64 tiles;
  // Unless this is negative, the kernel runs only if `gate` holds it.
  int64 run_if;
  int64 conjugates_a, conjugates_b;
} Product;

// The quotient of x below 2^31 is (x * multiplier) >> shift.
typedef struct {
  int64 divisor, multiplier, shift;
} Divisor;

// An operand with any strides.
typedef struct {
  int64 offset;
  int64 batch_stride, outer_stride, depth_stride;
} Strided;

// The argument of gemm/direct.cl.
typedef struct {
  int64 m, k, items;
  Strided a, b;
  Placement c, weights;
  // The digits of an item's number, from the fastest.
  Divisor rows_in_run, columns, runs, parts;
  int64 symmetric, conjugates_a, conjugates_b, keeps_na;
} DirectProduct;

// gemm/wgmma.cl reads its operands in packed slices of this many outer positions and depths.
enum { kPackedOuters = 128, kPackedDepth = 32 };
