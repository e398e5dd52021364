#include "array/access.hpp"
#include "gemm/gemm.hpp"

namespace gpula {
namespace {

/// Placement and Product of kernels/gemm/common.cl.
struct Placement {
  std::int64_t offset;
  std::int64_t lead;
  std::int64_t batch_stride;
};

struct ProductArgument {
  std::int64_t m, n, k;
  Placement a, b, c;
  std::int64_t parts, part_depth, symmetric, run_if;
};

bool is_k_major(const Array& operand, int depth_axis) {
  const int outer_axis = 3 - depth_axis;
  return operand.stride(depth_axis) == 1 ||
         (operand.stride(outer_axis) != 1 && operand.extent(depth_axis) == 1);
}

Placement placement_of(const Array& operand, int depth_axis) {
  const int lead_axis = is_k_major(operand, depth_axis) ? 3 - depth_axis : depth_axis;
  return {operand.offset(), operand.stride(lead_axis),
          operand.extent(0) > 1 ? operand.stride(0) : 0};
}

bool is_aligned(const Array& operand, int depth_axis) {
  const Placement at = placement_of(operand, depth_axis);
  const std::int64_t run =
      operand.extent(is_k_major(operand, depth_axis) ? depth_axis : 3 - depth_axis);
  return (at.offset | at.lead | at.batch_stride | run) * item_size(operand.dtype()) % 16 == 0;
}

Program gemm_program(const Device& device, DType dtype, const Tiling& tiling,
                     const GemmLayout& layout) {
  const bool on_cpu = tiling.family == KernelFamily::cpu;
  const bool on_tensor = tiling.family == KernelFamily::tensor;
  Program program(on_cpu ? "gemm/cpu.cl" : on_tensor ? "gemm/tensor.cl" : "gemm/gpu.cl");
  const std::int64_t width = on_cpu ? cpu_vector_width(device, dtype) : 16 / item_size(dtype);
  program.define("T", kernel_type(dtype))
      .define("TILE_M", tiling.tile_m)
      .define("TILE_N", tiling.tile_n)
      .define("PIECE_M", tiling.piece_m)
      .define("PIECE_N", tiling.piece_n)
      .define("DEPTH", tiling.depth)
      .define("WIDTH", width)
      .define("A_K_MAJOR", layout.a_k_major)
      .define("B_K_MAJOR", layout.b_k_major);
  if (!on_cpu) program.define("COPY", layout.aligned ? width : 1);
  if (on_tensor) {
    program.define("STAGES", tiling.stages)
        .define("SPLIT_FLOATS", dtype == DType::float32)
        .define("CAPABILITY", device.compute_capability);
  }
  return program;
}

}  // namespace

GemmLayout::GemmLayout(const Gemm& product)
    : a_k_major(is_k_major(product.a, 2)),
      b_k_major(is_k_major(product.b, 1)),
      aligned(is_aligned(product.a, 2) && is_aligned(product.b, 1)) {}

void launch_gemm(const Gemm& product, const GemmPlan& plan, const std::optional<Gate>& gate) {
  const Array& c = product.c;
  const Tiling& tiling = plan.tiling;
  const ProductArgument argument{product.m(),
                                 product.n(),
                                 product.k(),
                                 placement_of(product.a, 2),
                                 placement_of(product.b, 1),
                                 {c.offset(), c.stride(2), c.stride(0)},
                                 plan.parts,
                                 part_depth(product.k(), plan.parts),
                                 product.symmetric,
                                 gate ? gate->value : -1};
  Arguments arguments = Arguments::of(readable(product.a), readable(product.b), writable(c),
                                      readable(gate ? gate->flag : product.a), argument);
  for (const double factor : {product.alpha, product.beta}) {
    arguments.add_bytes(Scalar(factor).to(c.dtype()).data(), item_size(c.dtype()));
  }
  const std::int64_t tiles =
      ceil_div(product.m(), tiling.tile_m) * ceil_div(product.n(), tiling.tile_n);
  launch(context_of(c), gemm_program(c.device(), c.dtype(), tiling, GemmLayout(product)), "gemm",
         Grid::of(tiles * c.extent(0), tiling.threads()), arguments);
}

}  // namespace gpula
