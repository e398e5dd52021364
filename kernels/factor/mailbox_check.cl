// Known-answer checks of factor/mailbox.cl. In each step, every group adds up a number from each.

#include "factor/mailbox.cl"

GROUP_KERNEL(GROUP) void add_messages(uint first_group, COOPERATING, global int* sums) {
  const Mailbox box = mailbox_of(GROUP_ID, mail, steps);
  for (int step = steps.first; step < steps.end; ++step) {
    if (get_local_id(0) == 0) post_value(box, step, 0, from_real(step * box.part));
    wait_for_group();
    FOR_EACH(part, 0, steps.parts) {
      atomic_add(&sums[box.part], (int)real_of(await_value(box, step, part, 0)));
    }
    wait_for_group();
  }
}

// The same through plain memory. `numbers` has two places for each group.
GROUP_KERNEL(GROUP)
void add_writes(uint first_group, COOPERATING, global int* sums, global int* numbers) {
  const Mailbox box = mailbox_of(GROUP_ID, mail, steps);
  for (int step = steps.first; step < steps.end; ++step) {
    if (get_local_id(0) == GROUP - 1) numbers[2 * box.part + step % 2] = step * box.part;
    wait_for_parts(box, step);
    FOR_EACH(part, 0, steps.parts) atomic_add(&sums[box.part], numbers[2 * part + step % 2]);
  }
}
