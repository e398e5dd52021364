// Copies an operand into the slices that gemm/wgmma.cl reads, and sets `gate` if any float cannot
// be split. A slice holds, for each four depths, a float4 for each outer position; past the edges
// it is zero. If `splits`, each slice of high parts is followed by one of low parts. Slices lie in
// the order (stack, outer, depth), and a group fills one.

#include "gemm/product.shared.cl"
#include "gemm/splittable.cl"

// A weighted value is rounded before it is split.
#pragma OPENCL FP_CONTRACT OFF

#define QUARTETS (kPackedDepth / 4)
#define SLICE_VECTORS (kPackedOuters * QUARTETS)

// `weights_at.offset` is negative if there are none.
GROUP_KERNEL(GROUP)
void pack_floats(uint first_group, global const float* restrict in, Strided at, long outers,
                 long depth, uint panels, global const float* restrict weights,
                 Placement weights_at, int splits, global float4* restrict out, global int* gate) {
  const uint slices = (depth + kPackedDepth - 1) / kPackedDepth;
  const long start = (long)(GROUP_ID % slices) * kPackedDepth;
  const long top = (long)(GROUP_ID / slices % panels) * kPackedOuters;
  const long batch = GROUP_ID / slices / panels;
  in += at.offset + batch * at.batch_stride + top * at.outer_stride + start * at.depth_stride;
  weights += weights_at.offset + batch * weights_at.batch_stride + start;
  out += ((long)GROUP_ID << splits) * SLICE_VECTORS;

  const bool is_k_major = at.depth_stride == 1;
  bool found = false;
  UNROLL for (int turn = 0; turn < SLICE_VECTORS / GROUP; ++turn) {
    const uint number = turn * GROUP + (uint)get_local_id(0);
    const uint outer = is_k_major ? number / QUARTETS : number % kPackedOuters;
    const uint quartet = is_k_major ? number % QUARTETS : number / kPackedOuters;
    float high[4], low[4];
    UNROLL for (int e = 0; e < 4; ++e) {
      const int k = 4 * quartet + e;
      const bool is_inside = top + outer < outers && start + k < depth;
      high[e] = is_inside ? in[outer * at.outer_stride + k * at.depth_stride] : 0;
      if (is_inside && weights_at.offset >= 0) high[e] *= weights[k];
      found |= is_unsplittable(high[e]);
      if (splits) split(high[e], &high[e], &low[e]);
    }
    global float4* to = out + quartet * kPackedOuters + outer;
    *to = (float4)(high[0], high[1], high[2], high[3]);
    if (splits) to[SLICE_VECTORS] = (float4)(low[0], low[1], low[2], low[3]);
  }
  if (found) *gate = 1;
}
