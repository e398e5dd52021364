// Moves entries to their places in a larger matrix. No two have the same place.

kernel void place_entries(uint first_group, global const long* places, long count,
                          global const int* columns, global const T* values,
                          global int* all_columns, global T* all_values) {
  if (ITEM_ID >= count) return;
  all_columns[places[ITEM_ID]] = columns[ITEM_ID];
  all_values[places[ITEM_ID]] = values[ITEM_ID];
}
