// One scan of kernels/ops/scan_tiles.cl, over `size` values in rows of `length`.
typedef struct {
  int64 offset;
  int64 size;
  int64 length;
  int64 row_slots;
  int tiles;
  int pieces;    // Tiles to a row.
  int span;      // The values in a tile of whole rows.
  int levels;    // Of the tree of totals.
  int patience;  // How often a group looks for another's total, or 0 if none waits.
  int lead;      // How many tiles ahead a group fetches.
} ScanJob;

enum { SCAN_TOTALS, SCAN_CHAINED, SCAN_FROM_TREE, SCAN_IF_GIVEN_UP };
