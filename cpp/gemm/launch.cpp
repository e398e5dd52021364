#include <algorithm>
#include <map>
#include <mutex>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gemm/routes.hpp"

namespace gpula {
namespace {

using gemm_arguments::kBandTiles;
using gemm_arguments::Placement;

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

std::int64_t tiles_in_matrix(const Gemm& product, const Tiling& tiling) {
  const std::int64_t down = ceil_div(product.m(), tiling.tile_m);
  const std::int64_t across = ceil_div(product.n(), tiling.tile_n);
  if (!product.symmetric) return down * across;
  std::int64_t tiles = 0;
  std::int64_t top = 0;
  for (; top + kBandTiles < down; top += kBandTiles) {
    tiles +=
        kBandTiles * std::min(across, ceil_div((top + kBandTiles) * tiling.tile_m, tiling.tile_n));
  }
  for (std::int64_t column = 0; column < across; ++column) {
    tiles += down - std::max(top, column * tiling.tile_n / tiling.tile_m);
  }
  return tiles;
}

// Room for the largest tiling that `tune` tries.
constexpr std::int64_t kWorkspaceBytes = std::int64_t{3} << 19;

// For kernels/gemm/cpu.cl. Like a stack, they are kept for good, and are not the pool's.
void add_cpu_workspaces(Arguments& arguments, const Device& device) {
  static std::mutex mutex;
  static std::map<const Device*, std::array<cl_mem, 2>> known;
  const std::lock_guard lock(mutex);
  if (known.count(&device) == 0) {
    const auto create = [&](cl_mem_flags flags, std::int64_t bytes, void* contents) {
      cl_int status = CL_SUCCESS;
      cl_mem made =
          cl().clCreateBuffer(context_of(device).handle(), flags, bytes, contents, &status);
      if (status == CL_SUCCESS) return made;
      throw MemoryError(text("cannot allocate the workspace of products on ", device.id));
    };
    std::vector<cl_int> is_taken(device.multiprocessors, 0);
    known[&device] = {
        create(CL_MEM_READ_WRITE, device.multiprocessors * kWorkspaceBytes, nullptr),
        create(CL_MEM_COPY_HOST_PTR, device.multiprocessors * sizeof(cl_int), is_taken.data())};
  }
  arguments.add(known[&device][0]).add(known[&device][1]).add(cl_int{device.multiprocessors});
}

Program gemm_program(const Device& device, DType dtype, const Tiling& tiling,
                     const GemmLayout& layout) {
  const bool on_cpu = tiling.family == KernelFamily::cpu;
  const bool on_tensor = !is_portable(tiling.family);
  Program program = typed_program(on_cpu                                 ? "gemm/cpu.cl"
                                  : !on_tensor                           ? "gemm/gpu.cl"
                                  : tiling.family == KernelFamily::wgmma ? "gemm/wgmma.cl"
                                                                         : "gemm/tensor.cl",
                                  dtype);
  const std::int64_t width = on_cpu ? cpu_vector_width(device, dtype) : 16 / item_size(dtype);
  program.define("TILE_M", tiling.tile_m)
      .define("TILE_N", tiling.tile_n)
      .define("PIECE_M", tiling.piece_m)
      .define("PIECE_N", tiling.piece_n)
      .define("DEPTH", tiling.depth)
      .define("WIDTH", width)
      .define("A_K_MAJOR", layout.a_k_major)
      .define("B_K_MAJOR", layout.b_k_major)
      .define("A_WEIGHTED", layout.a_weighted)
      .define("B_WEIGHTED", layout.b_weighted);
  on_cpu ? program.define("WORKSPACE_BYTES", kWorkspaceBytes)
         : program.define("COPY", layout.aligned ? width : 1);
  if (on_tensor) {
    program.define("STAGES", tiling.stages)
        .define("SPLIT_FLOATS", tiling.family == KernelFamily::split)
        .define("CAPABILITY", device.compute_capability);
  }
  return program;
}

void launch_tiles(const Gemm& product, const GemmPlan& plan, const std::optional<Gate>& gate) {
  const Array& c = product.c;
  const Tiling& tiling = plan.tiling;
  const Array& weights = product.weights ? *product.weights : product.a;
  const gemm_arguments::Product argument{product.m(),
                                         product.n(),
                                         product.k(),
                                         placement_of(product.a, 2),
                                         placement_of(product.b, 1),
                                         {c.offset(), c.stride(2), c.stride(0)},
                                         {weights.offset(), 0, weights.stride(0)},
                                         plan.parts,
                                         part_depth(product.k(), plan.parts),
                                         product.symmetric,
                                         product.symmetric && product.mirrored,
                                         tiles_in_matrix(product, tiling),
                                         gate ? gate->value : -1,
                                         product.reads_a.is_conjugated,
                                         product.reads_b.is_conjugated};
  Arguments arguments =
      Arguments::of(readable(product.a), readable(product.b), writable(c), readable(weights),
                    readable(gate ? gate->flag : product.a), argument);
  add_factor(arguments, product.alpha, c.dtype());
  add_factor(arguments, product.beta, c.dtype());
  const Device& device = c.device();
  if (tiling.family == KernelFamily::cpu) add_cpu_workspaces(arguments, device);
  const Module module(device,
                      gemm_program(device, c.dtype(), tiling, GemmLayout(product, tiling.family)),
                      tiling.threads(), tiling.threads());
  // A CPU skips what lies outside the product. Storing a sum costs about 16 multiply-adds.
  const std::int64_t area = tiling.family == KernelFamily::cpu
                                ? std::min<std::int64_t>(product.m(), tiling.tile_m) *
                                      std::min<std::int64_t>(product.n(), tiling.tile_n)
                                : std::int64_t{tiling.tile_m} * tiling.tile_n;
  const std::int64_t operations = area * (std::min(argument.part_depth, product.k()) + 16);
  // A kernel behind a gate that is likely shut would be timed doing nothing.
  const bool is_standby = gate && gate->value != 0;
  module.kernel("gemm").launch({argument.tiles * c.extent(0), is_standby ? 0 : operations},
                               arguments);
}

}  // namespace

gemm_arguments::Strided strided(const Array& operand, int depth_axis) {
  return {operand.offset(), operand.stride(0), operand.stride(3 - depth_axis),
          operand.stride(depth_axis)};
}

Program typed_program(std::string_view file, DType dtype) {
  Program program(file);
  program.define("T", kernel_type(dtype))
      .define("REAL", kernel_type(real_part_of(dtype)))
      .define("COMPLEX", kind_of(dtype) == Kind::complex)
      .define("FLOATING", is_floating(dtype));
  return program;
}

void add_factor(Arguments& arguments, double factor, DType dtype) {
  const DType real = real_part_of(dtype);
  arguments.add_bytes(Scalar(factor).to(real).data(), item_size(real));
}

GemmLayout::GemmLayout(const Gemm& product, KernelFamily family) {
  const bool is_packed = family == KernelFamily::wgmma;
  const bool takes_any_strides = is_packed || family == KernelFamily::direct;
  a_k_major = takes_any_strides || is_k_major(product.a, 2);
  b_k_major = takes_any_strides || is_k_major(product.b, 1);
  aligned = takes_any_strides || family == KernelFamily::cpu ||
            (is_aligned(product.a, 2) && is_aligned(product.b, 1));
  a_weighted = !is_packed && product.reads_a.is_weighted;
  b_weighted = !is_packed && product.reads_b.is_weighted;
}

void launch_gemm(const Gemm& product, const GemmPlan& plan, const std::optional<Gate>& gate) {
  if (plan.tiling.family == KernelFamily::direct) return launch_direct(product, plan.parts);
  if (plan.tiling.family != KernelFamily::wgmma) return launch_tiles(product, plan, gate);
  const Array flag = gate ? gate->flag : empty({1}, DType::int32, product.c.device());
  launch_tiles(packed_for_wgmma(product, flag), plan, gate);
}

}  // namespace gpula
