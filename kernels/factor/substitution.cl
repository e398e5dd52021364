// Forward substitution on tiles of TILE x TILE elements in local memory.

#include "factor/stacks.cl"

// The extra column keeps a tile's rows on different banks.
#define LOCAL_TILE(name) local T name[TILE][TILE + 1]
typedef local T (*Tile)[TILE + 1];

// Nested, these share a rectangle among the items of a group.
#define LANES (GROUP < TILE ? GROUP : TILE)
#define FOR_ROWS(i, start, end) \
  for (int i = (start) + (int)get_local_id(0) / LANES; i < (end); i += GROUP / LANES)
#define FOR_COLUMNS(j, start, end) \
  for (int j = (start) + (int)get_local_id(0) % LANES; j < (end); j += LANES)

// Neighbouring items move neighbouring elements, whichever way the matrix lies.
#define FOR_TILE(i, j, row_step, statement)                 \
  for (int pass = 0; pass < TILE * TILE / GROUP; ++pass) {  \
    const int at = pass * GROUP + get_local_id(0);          \
    const bool downwards = row_step == 1 || row_step == -1; \
    const int i = downwards ? at % TILE : at / TILE;        \
    const int j = downwards ? at / TILE : at % TILE;        \
    statement;                                              \
  }

INLINE void load_tile(Tile tile, int rows, int columns, global const T* corner, long row_step,
                      long column_step){
    FOR_TILE(i, j, row_step,
             tile[i][j] = i < rows && j < columns ? corner[i * row_step + j * column_step] : 0)}

INLINE void store_tile(Tile tile, int rows, int columns, global T* corner, long row_step,
                       long column_step) {
  FOR_TILE(i, j, row_step,
           if (i < rows && j < columns) corner[i * row_step + j * column_step] = tile[i][j])
}

// Overwrites `x` with the solution for the lower triangle of `l`. Waits for the group at both ends.
INLINE void substitute(Tile l, Tile x, int size, int columns) {
  wait_for_group();
  FOR_EACH(c, 0, columns) x[0][c] /= l[0][0];
  for (int j = 0; j + 1 < size; ++j) {
    wait_for_group();
    FOR_ROWS(i, j + 1, size) {
      const T factor = l[i][j];
      FOR_COLUMNS(c, 0, columns) x[i][c] -= factor * x[j][c];
      if (i > j + 1 || l[i][i] == 1) continue;
      FOR_COLUMNS(c, 0, columns) x[i][c] /= l[i][i];
    }
  }
  wait_for_group();
}
