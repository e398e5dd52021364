// C = beta C + the sum of the parts of a product whose depth was cut. The parts are dense, with the
// axes (stack, part, column, row). 2^lane_bits items share an element, and add in a fixed order.

#include "gemm/product.shared.cl"

GROUP_KERNEL(GROUP)
void sum_parts(uint first_group, global const T* restrict parts, uint count, uint rows, uint area,
               uint elements, uint lane_bits, global T* c, Placement at, REAL beta) {
  local T sums[GROUP];
  const uint item = get_local_id(0);
  const uint width = GROUP >> lane_bits;
  const uint element = GROUP_ID * width + item % width;
  const uint matrix = element / area;
  const uint in_matrix = element % area;
  parts += (long)matrix * count * area + in_matrix;
  T sum = 0;
  if (element < elements) {
    _Pragma("unroll 8") for (uint part = item / width; part < count; part += 1 << lane_bits) {
      sum += parts[(long)part * area];
    }
  }
  for (uint gap = GROUP / 2; gap >= width; gap /= 2) {
    if (item >= gap && item < 2 * gap) sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < gap) sum += sums[item + gap];
  }
  if (item >= width || element >= elements) return;
  c += at.offset + matrix * at.batch_stride + in_matrix % rows + in_matrix / rows * at.lead;
  *c = beta == 0 ? sum : sum + beta * *c;
}
