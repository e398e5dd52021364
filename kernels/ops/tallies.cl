// Integer counters that many items add to. Each group keeps the first `local_bins` bins in local
// memory, in 2^copy_bits copies against collisions, and adds them to the global ones at its end.
// Integer sums are exact, so their order changes nothing.

#include "ops/tallies.shared.cl"

#if GROUP == 1
#define LOADS 1
#define local_add(counter, amount) ((*(counter) += (amount)) - (amount))
#define local_max(counter, value) (*(counter) = max(*(counter), (value)))
#else
#define LOADS 8
#define local_add atomic_add
#define local_max atomic_max
#endif

#define LOCAL_SLOTS (job.local_bins << job.copy_bits)
#define MY_SLOT(bin) ((int)(bin) << job.copy_bits | (get_local_id(0) & ((1 << job.copy_bits) - 1)))
// Neighbouring items start with different copies, and so with different banks.
#define SLOT_OF_COPY(bin, copy) \
  ((bin) << job.copy_bits | (((bin) + (copy)) & ((1 << job.copy_bits) - 1)))

// A group takes `span` values of one column.
#define COLUMN (GROUP_ID / job.groups)
#define FIRST_VALUE (GROUP_ID % job.groups * job.span)
#define END_VALUE min(FIRST_VALUE + job.span, job.count)
