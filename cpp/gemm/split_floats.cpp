// Float products as three tf32 products. A plain kernel is launched too, and the data decides on
// the device which of them works.

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "gemm/routes.hpp"
#include "gpula/views.hpp"

namespace gpula {
namespace {

using gemm_arguments::kPackedDepth;
using gemm_arguments::kPackedOuters;

// With less depth, the error of splitting floats would exceed twice that of plain sums.
constexpr std::int64_t kLeastDepthForSplitFloats = 512;
// With more multiply-adds, the host can afford to wait and see which kernel the floats need.
constexpr double kMostWorkBehindGate = 1e12;
constexpr std::int64_t kPackedBytes = std::int64_t{512} << 20;

void flag_unsplittable(const Array& operand, const Array& flag) {
  // Gaps in a view are examined too; at worst that sends the product to the plain kernel.
  std::int64_t first = operand.offset();
  std::int64_t count = 1;
  for (int axis = 0; axis < operand.rank(); ++axis) {
    const std::int64_t reach = (operand.extent(axis) - 1) * operand.stride(axis);
    first += std::min<std::int64_t>(reach, 0);
    count += std::abs(reach);
  }
  const Module module(operand.device(), Program("gemm/float_range.cl"));
  const std::int64_t tile = 8 * module.group_size();
  module.kernel("flag_unsplittable")
      .launch({ceil_div(count, tile), tile},
              Arguments::of(readable(operand), first, count, writable(flag)));
}

// A stack of one operand is packed once.
std::int64_t distinct_matrices(const Array& operand) {
  return operand.stride(0) == 0 ? 1 : operand.extent(0);
}

// With the axes (stack, outer, depth), whose strides say only where the slices start.
Array packed_floats(const Gemm& product, bool is_b, const Array& flag) {
  const Array& operand = is_b ? product.b : product.a;
  const bool is_weighted = (is_b ? product.reads_b : product.reads_a).is_weighted;
  const Array& weights = is_weighted ? *product.weights : operand;
  const std::int64_t count = std::max(distinct_matrices(operand), distinct_matrices(weights));
  const std::int64_t outers = is_b ? product.n() : product.m();
  // A tile takes two slices of A.
  const std::int64_t panels = is_b ? ceil_div(outers, kPackedOuters)
                                   : 2 * ceil_div(outers, std::int64_t{2} * kPackedOuters);
  const std::int64_t slices = ceil_div(product.k(), kPackedDepth);
  const Array out = empty({count, panels * kPackedOuters, slices * kPackedDepth * (is_b ? 2 : 1)},
                          DType::float32, operand.device());
  Module(operand.device(), Program("gemm/pack_floats.cl"))
      .kernel("pack_floats")
      .launch({count * panels * slices, kPackedOuters * kPackedDepth},
              Arguments::of(readable(operand), strided(operand, is_b ? 1 : 2), outers, product.k(),
                            static_cast<cl_uint>(panels), readable(weights),
                            gemm_arguments::Placement{is_weighted ? weights.offset() : -1, 0,
                                                      weights.stride(0)},
                            cl_int{is_b}, writable(out), writable(flag)));
  return {out.storage(),
          out.dtype(),
          {operand.extent(0), outers, product.k()},
          {count > 1 ? out.stride(0) : 0, out.stride(1), 1},
          0};
}

std::int64_t packed_bytes_at_a_depth(const Gemm& product) {
  return product.c.extent(0) * (product.m() + 2 * product.n() + std::int64_t{4} * kPackedOuters) *
         4;
}

// The packed operands take a bounded workspace, so a deep product is a sum of equal ranges.
std::int64_t packed_depth(const Gemm& product) {
  const std::int64_t room = std::min(kPackedBytes, context_of(product.c).pool().limit() / 8);
  const std::int64_t most = room / packed_bytes_at_a_depth(product);
  return most < kLeastDepthForSplitFloats
             ? 0
             : std::min(product.k(), part_depth(product.k(), ceil_div(product.k(), most)));
}

bool run_packed(const Gemm& product, KernelFamily plain) {
  const std::int64_t depth = packed_depth(product);
  if (depth == 0) return false;
  const Gemm first_range = depth_range(product, 0, depth);
  const std::optional<GemmPlan> fast = trusted_plan(first_range, KernelFamily::wgmma);
  const std::optional<GemmPlan> standby = trusted_plan(first_range, plain);
  if (!fast || !standby) return false;
  const Array flag = full({1}, 0, DType::int32, product.c.device());
  for (std::int64_t first = 0; first < product.k(); first += depth) {
    const Gemm range = depth_range(product, first, std::min(depth, product.k() - first));
    const std::int64_t parts = ceil_div(range.k(), part_depth(range.k(), fast->parts));
    run_plan(range, {fast->tiling, parts}, Standby{flag, standby->tiling});
  }
  return true;
}

}  // namespace

Gemm packed_for_wgmma(const Gemm& product, const Array& flag) {
  return {packed_floats(product, false, flag),
          swap_axes(packed_floats(product, true, flag), 1, 2),
          product.c,
          product.alpha,
          product.beta,
          product.symmetric,
          product.mirrored};
}

bool suits_split_floats(const Gemm& product, KernelFamily family, bool is_forced) {
  const std::int64_t side = std::min(product.m(), product.n());
  if (is_forced) return family == KernelFamily::split || side >= kPackedOuters;
  // With less, examining or packing the floats costs more than the tensor cores save.
  if (side < 128 || product.k() < kLeastDepthForSplitFloats || multiply_adds(product) < 2e9) {
    return false;
  }
  if (family == KernelFamily::split) return true;
  const Device& device = product.c.device();
  const auto cycles = [&](KernelFamily kernels) {
    const std::vector<Tiling> choices = tilings(device, kernels, DType::float32);
    return choices.empty() ? INFINITY : plan_gemm(product, choices).cycles;
  };
  constexpr double kBytesInACycle = 11;
  const double moved = 4.0 * static_cast<double>(2 * product.a.size() + 3 * product.b.size());
  return cycles(family) + 4 * kLaunchCycles + moved / kBytesInACycle / device.multiprocessors <
         cycles(KernelFamily::tensor);
}

bool run_split_floats(const Gemm& product, KernelFamily family, KernelFamily plain) {
  if (family == KernelFamily::wgmma) return run_packed(product, plain);
  // It is the weighted values that must be examined.
  if (product.weights) return run_split_floats(without_weights(product), family, plain);
  const std::optional<GemmPlan> fast = trusted_plan(product, family);
  const std::optional<GemmPlan> standby = trusted_plan(product, plain);
  if (!fast || !standby) return false;
  const Array flag = full({1}, 0, DType::int32, product.c.device());
  flag_unsplittable(product.a, flag);
  if (!product.symmetric) flag_unsplittable(product.b, flag);
  if (multiply_adds(product) > kMostWorkBehindGate) {
    run_plan(product, item(flag).integer() == 0 ? *fast : *standby);
  } else {
    run_plan(product, *fast, Standby{flag, standby->tiling});
  }
  return true;
}

}  // namespace gpula
