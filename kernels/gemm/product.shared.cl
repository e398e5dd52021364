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
  Placement a, b, c;
  // The depth is cut into parts, and each writes a matrix of its own.
  int64 parts, part_depth;
  // Computes the lower triangle alone, and stores it in the upper one too.
  int64 symmetric, mirrored;
  // In one matrix. A symmetric product has none to the right of each band's part of the diagonal.
  int64 tiles;
  // Unless this is negative, the kernel runs only if `gate` holds it.
  int64 run_if;
} Product;
