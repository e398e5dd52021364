// Float products by Hopper's wgmma, as three tf32 products, from the slices of gemm/pack_floats.cl.
// Each of two warpgroups takes a slice of A, which it splits in registers, one half at a time. B is
// split already. While one warpgroup adds up a half, the other keeps the tensor cores busy.

#include "device/hopper.cl"
#include "gemm/common.cl"
#include "gemm/splittable.cl"
#include "gemm/staged_tile.cl"

#define SLICE (kPackedOuters * kPackedDepth)
#define SLICE_BYTES (SLICE * 4)
// Two slices of A, and B's high and low parts.
#define STAGE_BYTES (4 * SLICE_BYTES)
#define STEPS (kPackedDepth / 8)
#define WARPS (GROUP / 32)

INLINE void copy_in_bulk(uint to, global const float* from, int bytes, uint arrival) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(arrival)
      : "memory");
}

INLINE void fill_stage(uint stage, uint arrival, global const float* a, long a_lead,
                       global const float* b, long slice) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrival),
               "r"(STAGE_BYTES)
               : "memory");
  copy_in_bulk(stage, a + slice * SLICE, SLICE_BYTES, arrival);
  copy_in_bulk(stage + SLICE_BYTES, a + kPackedOuters * a_lead + slice * SLICE, SLICE_BYTES,
               arrival);
  copy_in_bulk(stage + 2 * SLICE_BYTES, b + slice * 2 * SLICE, 2 * SLICE_BYTES, arrival);
}

INLINE void await_stage(uint arrival, uint parity) {
  asm volatile(
      "{.reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      "@!done bra AGAIN;}" ::"r"(arrival),
      "r"(parity)
      : "memory");
}

// How wgmma finds B: its address, then the bytes to the next four depths and to the next eight
// columns, each in units of 16.
INLINE ulong descriptor(uint address) {
  return upsample(8u, (address >> 4 & 0x3FFF) | kPackedOuters << 16);
}

#define EIGHT(x, i)                                                                           \
  "+f"(x[i]), "+f"(x[i + 1]), "+f"(x[i + 2]), "+f"(x[i + 3]), "+f"(x[i + 4]), "+f"(x[i + 5]), \
      "+f"(x[i + 6]), "+f"(x[i + 7])
#define FOUR(x) "r"(as_uint(x[0])), "r"(as_uint(x[1])), "r"(as_uint(x[2])), "r"(as_uint(x[3]))

// `b` counts steps from the start of B's stage. With `adds` = 0 the old sums are dropped.
#define WGMMA(a, b, adds)                                                                       \
  "mad.lo.s64 at, 256, " #b                                                                     \
  ", %96; wgmma.mma_async.sync.aligned.m64n128k8.f32.tf32.tf32 "                                \
  "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24," \
  "%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,"    \
  "%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, " a ", at, " #adds     \
  ", 1, 1;"
#define HIGH_0 "{%64,%65,%66,%67}"
#define HIGH_1 "{%68,%69,%70,%71}"
#define HIGH_2 "{%72,%73,%74,%75}"
#define HIGH_3 "{%76,%77,%78,%79}"
#define LOW_0 "{%80,%81,%82,%83}"
#define LOW_1 "{%84,%85,%86,%87}"
#define LOW_2 "{%88,%89,%90,%91}"
#define LOW_3 "{%92,%93,%94,%95}"

// Tensor cores round towards zero, so they sum only one slice at a time, the small terms first.
INLINE void multiply_slice(float* out, float high[STEPS][4], float low[STEPS][4], ulong b) {
  // clang-format off
  asm volatile(SM_90A("{.reg .b64 at; wgmma.fence.sync.aligned;"
      WGMMA(LOW_0, 0, 0) WGMMA(LOW_1, 1, 1) WGMMA(LOW_2, 2, 1) WGMMA(LOW_3, 3, 1)
      WGMMA(HIGH_0, 4, 1) WGMMA(HIGH_1, 5, 1) WGMMA(HIGH_2, 6, 1) WGMMA(HIGH_3, 7, 1)
      WGMMA(HIGH_0, 0, 1) WGMMA(HIGH_1, 1, 1) WGMMA(HIGH_2, 2, 1) WGMMA(HIGH_3, 3, 1)
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;}")
      : EIGHT(out, 0), EIGHT(out, 8), EIGHT(out, 16), EIGHT(out, 24),
        EIGHT(out, 32), EIGHT(out, 40), EIGHT(out, 48), EIGHT(out, 56)
      : FOUR(high[0]), FOUR(high[1]), FOUR(high[2]), FOUR(high[3]),
        FOUR(low[0]), FOUR(low[1]), FOUR(low[2]), FOUR(low[3]), "l"(b)
      : "memory");
  // clang-format on
}

GROUP_KERNEL(GROUP) void gemm(uint first_group, PRODUCT_PARAMETERS) {
  local char stages[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  local ulong arrivals[STAGES];
  local uint warps_done[STAGES];
  Tile tile;
  if (!find_tile(GROUP_ID, product, gate, &tile)) return;
  a += tile.a - tile.start + tile.start * kPackedOuters;
  b += tile.b - tile.start + tile.start * kPackedOuters * 2;

  const uint item = get_local_id(0);
  const uint first_stage = (uint)(ulong)stages;
  const uint first_arrival = (uint)(ulong)arrivals;
  const int slices = (tile.depth + kPackedDepth - 1) / kPackedDepth;
  _Pragma("unroll 1") for (int s = 0; item == 0 && s < min(slices, STAGES); ++s) {
    warps_done[s] = 0;
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(
                     first_arrival + 8 * s)
                 : "memory");
    fill_stage(first_stage + s * STAGE_BYTES, first_arrival + 8 * s, a, product.a.lead, b, s);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Of each 64 rows a warp has 16, of which a thread has two, 8 apart.
  const uint row = item % 128 / 32 * 16 + item % 32 / 4;
  local const float* mine = (local const float*)stages + item / 128 * SLICE + row * 4 + item % 4;
  float sums[2][64], recent[64];
  UNROLL for (int e = 0; e < 128; ++e) sums[e / 64][e % 64] = recent[e % 64] = 0;
  uint stage = 0;
  uint parity = 0;
  _Pragma("unroll 1") for (int slice = 0; slice < slices; ++slice) {
    await_stage(first_arrival + 8 * stage, parity);
    UNROLL for (int h = 0; h < 2; ++h) {
      float high[STEPS][4], low[STEPS][4];
      UNROLL for (int e = 0; e < 4 * STEPS; ++e) {
        const int place = (e / 2 * kPackedOuters + 64 * h + e % 2 * 8) * 4;
        split(mine[stage * (STAGE_BYTES / 4) + place], &high[e / 4][e % 4], &low[e / 4][e % 4]);
      }
      multiply_slice(recent, high, low,
                     descriptor(first_stage + stage * STAGE_BYTES + 2 * SLICE_BYTES));
      // The compiler would put off a plain sum until both halves were in registers.
      UNROLL for (int e = 0; e < 64; ++e) {
        asm volatile("add.rn.f32 %0, %0, %1;" : "+f"(sums[h][e]) : "f"(recent[e]));
      }
    }
    // The last warp to leave a stage fills it again.
    if (item % 32 == 0 && slice + STAGES < slices &&
        atomic_inc(&warps_done[stage]) % WARPS == WARPS - 1) {
      fill_stage(first_stage + stage * STAGE_BYTES, first_arrival + 8 * stage, a, product.a.lead, b,
                 slice + STAGES);
    }
    asm volatile("bar.warp.sync -1;" ::: "memory");
    parity ^= stage == STAGES - 1;
    stage = stage == STAGES - 1 ? 0 : stage + 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  local float* staged = (local float*)stages;
  local float* to = staged + item / 128 * 128 + row + item % 4 * 2 * STAGED_PITCH;
  UNROLL for (int h = 0; h < 2; ++h) {
    UNROLL for (int e = 0; e < 64; ++e) {
      to[64 * h + e / 2 % 2 * 8 + (e / 4 * 8 + e % 2) * STAGED_PITCH] = sums[h][e];
    }
  }
  store_staged(c, product, tile, staged, alpha, beta);
}
