// The kernel of a pass with reductions. Its work is in the generated function `sweep_line`, which
// is written in the terms of lanes.cl and fold_step.cl.

GROUP_KERNEL(GROUP)
void fold(uint first_group, global Room* partials, Extents extent,
          Sharing sharing OPERAND_PARAMETERS) {
  local Room shared[GROUP * ROOMS_TO_A_STATE];
  sweep_line(lane_of(GROUP_ID, sharing), extent, shared, partials OPERANDS);
}
