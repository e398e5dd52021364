// Writes values, whose type T stands for any of its size, to addresses; negative ones are skipped.
// So that the last of repeated addresses wins, `winners` first gets the largest item for each.

#define FIND_ADDRESS                                        \
  const long item = get_global_id(0);                       \
  const long address = item < count ? addresses[item] : -1; \
  if (address < 0) return

kernel void clear_winners(global const long* addresses, long count, global uint* winners) {
  FIND_ADDRESS;
  atomic_xchg(&winners[address], 0);
}

kernel void elect_winners(global const long* addresses, long count, global uint* winners) {
  FIND_ADDRESS;
  atomic_max(&winners[address], (uint)item);
}

// `winners` is unused if the addresses are distinct or the values all one.
kernel void scatter(global const long* addresses, long count, global const uint* winners,
                    int contested, global const T* values, long offset, long stride,
                    global T* out) {
  FIND_ADDRESS;
  if (!contested || winners[address] == item) out[address] = values[offset + item * stride];
}
