// What the host and the kernels of products by int8 units agree on.
//
// A line is a row of A or a column of B, and depth is the axis that is summed over. A plane holds
// one byte for each element of an operand: in panels of 64 lines, each a row of slices 64 deep.
// A slice is cut into chunks of 16 bytes, as `chunk_in_slice` in planes.cl says.
// Sums lie in tiles of 32 x 32, in runs of 4 rows, as `run_in_tile` says.
enum {
  kPanelLines = 64,
  kSliceDepth = 64,
  kSliceChunks = 256,
  kTileSide = 32,
  kTileRuns = 256,
  // Tiles that run at the same time form a band this many tall, and so share planes in the cache.
  kBandHeight = 8,
  kMostModuli = 20,
  // A scaled element is 4 limbs of 21 bits, and a sum 8 limbs of 20.
  kElementLimbBits = 21,
  kSumLimbBits = 20,
  kSumLimbs = 8,
  // Logarithms are whole numbers, with this many to a bit.
  kBit = 256
};

// Residues are found as fractions of the modulus p, in units of 2^-32, where overflow does the
// reducing. The weight of x is (x mod p) / p in those units. Q is the product of the other moduli.
typedef struct {
  unsigned value;
  unsigned weight_of_one;
  // For a sum and for its upper half. They divide it by Q as well.
  unsigned weight_of_sum, weight_of_upper_half;
  unsigned weight_of_limb[4];
  // Q in signed limbs. The entry after the last modulus has the product of all.
  int cofactor[kSumLimbs];
} Modulus;

typedef struct {
  int panels_m, panels_n, slices;
  // The depth is cut into parts, and each has sums of its own.
  int parts, part_slices;
  // Whether sums above the diagonal may be left out.
  int lower_only;
  // Whether a sum is stored as a residue in one byte, or whole in an int.
  int reduces;
  // Whether it is added to what is there.
  int accumulates;
} PlaneProduct;

typedef struct {
  int64 offset, line_stride, depth_stride;
  int lines, depth;
  // 1 or -1 if each depth's elements are scaled by 2 to the power of this times its shift.
  int balance;
  // The logarithm of the most that a scaled line's 2-norm may be.
  int width;
} Operand;

// What the survey finds out about a line.
typedef struct {
  // Upper bounds on the logarithms of its norms.
  int norm2, norm1;
  // Every element is a multiple of 2^lowest. The guard counts magnitudes in units of 2^unit.
  int lowest, unit;
  // The depths of the first and last elements that are not zero, and of one of the largest.
  int first, last, peak;
  // Whether it is finite, and too small for a sum to overflow.
  int is_usable;
} Line;

// The same for an operand's usable lines together.
typedef struct {
  // The width at which every line is held exactly.
  int width;
  // The bits of the largest element beside its sign, when it is.
  int element_bits;
  int unusable_lines;
} Summary;

// A block of the column-major C, which starts at a tile's corner.
typedef struct {
  int64 offset, lead;
  int m, n;
  int first_row, first_column;
  int tiles_down, tiles_across, parts;
  int symmetric, mirrored;
} Target;

// What alpha and beta ask for, so that no kernel compares doubles.
typedef struct {
  int negates, scales, adds;
  // Whether the sums are of booleans.
  int is_logical;
} Finish;
