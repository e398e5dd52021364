// A panel of up to PANEL columns in registers, with ROWS of its rows to an item.
//
// Registers cannot be indexed by a variable. So each step shifts a row to the left as it
// updates it, and the column in turn is always the first.

#include "factor/stacks.cl"

#define ROWS (GROUP < 2 * TILE ? ROWS_ALONE / GROUP : 1)
#define FOR_MY_ROWS(r) for (int r = 0; r < ROWS; ++r)
