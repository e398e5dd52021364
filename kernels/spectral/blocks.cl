// The blocks into which divide_and_conquer.cl tears a band.

#include "factor/stacks.cl"
#include "spectral/merges.shared.cl"

// Stands for the singular value 0 whose left vector is a torn row's, and so keeps that first.
#define TORN_ROW (-1)

// A bidiagonal matrix comes as the couplings of its Golub-Kahan band.
#define DIAGONAL(i) (level.is_singular ? AT(band, 2 * (i), 1) : AT(band, i, 0))
#define COUPLING(i) AT(band, level.is_singular ? 2 * (i) + 1 : (i), 1)

typedef struct {
  long matrix;
  // Its first row in its matrix, and in the arrays that hold all matrices.
  int corner;
  long start;
  // Its rows, less the padding. It is 0 past the last matrix.
  int size;
} Block;

INLINE Block block_at(Level level, int room, long number) {
  const int blocks = level.padded / room;
  Block block = {number / blocks, number % blocks * room, number * room, 0};
  if (block.matrix < level.matrices) block.size = clamp(level.n - block.corner, 0, room);
  return block;
}
