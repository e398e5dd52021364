// Writes values, whose type T stands for any of its size, to addresses; negative ones are skipped.
//
// So that the last of repeated addresses wins, `winners` first gets the largest item, counted from
// 1, for each. It starts as zeros, and is indexed by address or is a hash table of `slots`.

INLINE long first_slot(long address, long slots) {
  return mul_hi((ulong)address * 0x9E3779B97F4A7C15ul, (ulong)slots);
}

kernel void elect_winners(uint first_group, global const long* addresses, long count,
                          global uint* winners, long slots, int hashed) {
  const long address = ITEM_ID < count ? addresses[ITEM_ID] : -1;
  if (address < 0) return;
  long slot = hashed ? first_slot(address, slots) : address;
  // Once taken, a slot only ever holds items of one address.
  while (hashed) {
    const uint holder = atomic_cmpxchg(&winners[slot], 0, (uint)ITEM_ID + 1);
    if (holder == 0 || addresses[holder - 1] == address) break;
    slot = slot + 1 == slots ? 0 : slot + 1;
  }
  atomic_max(&winners[slot], (uint)ITEM_ID + 1);
}

// There are no slots if the addresses are distinct or the values all one.
kernel void scatter(uint first_group, global const long* addresses, long count,
                    global const uint* winners, long slots, int hashed, global const T* values,
                    long stride, global T* out) {
  const long address = ITEM_ID < count ? addresses[ITEM_ID] : -1;
  if (address < 0) return;
  long slot = hashed ? first_slot(address, slots) : address;
  while (hashed && slots > 0 && addresses[winners[slot] - 1] != address) {
    slot = slot + 1 == slots ? 0 : slot + 1;
  }
  if (slots == 0 || winners[slot] == ITEM_ID + 1) out[address] = values[ITEM_ID * stride];
}
