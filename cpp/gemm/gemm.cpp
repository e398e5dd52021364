#include "gemm/gemm.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gemm/by_int8.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "os/os.hpp"
#include "vcl/product.hpp"

namespace gpula {
namespace {

// With less depth, the error of splitting floats would exceed twice that of plain sums.
constexpr std::int64_t kLeastDepthForSplitFloats = 512;
// With fewer multiply-adds, examining the floats costs more than the tensor cores save.
constexpr double kLeastWorkForSplitFloats = 2e9;

// With more, the host can afford to wait and see which kernel the floats need.
constexpr double kMostWorkBehindGate = 1e12;

// Once for a family and type, however many of its tilings fail.
void warn_of_failure(const Device& device, DType dtype, KernelFamily family,
                     const std::string& fault) {
  static std::mutex mutex;
  static std::set<std::tuple<const Device*, DType, KernelFamily>> warned;
  {
    const std::lock_guard lock(mutex);
    if (!warned.insert({&device, dtype, family}).second) return;
  }
  warn(text("a ", family == KernelFamily::tensor ? "tensor-core" : "portable", " product for ",
            host_name_of(dtype), " failed its self-check on ", device.id,
            ", so a slower kernel serves: ", fault.substr(0, 400)));
}

double multiply_adds(const Gemm& product) {
  return static_cast<double>(product.c.size()) * static_cast<double>(product.k());
}

Array with_unit_stride(const Array& operand) {
  const bool has_one = operand.stride(1) == 1 || operand.stride(2) == 1;
  if (has_one && operand.stride(1) >= 0 && operand.stride(2) >= 0) return operand;
  if (operand.extent(0) > 1 && operand.stride(0) == 0) {
    return broadcast_to(with_unit_stride(slice(operand, 0, 0, 1)), operand.shape());
  }
  return copy(operand, Order::row_major);
}

std::optional<GemmPlan> trusted_plan(const Gemm& product, KernelFamily family) {
  const Device& device = product.c.device();
  const DType dtype = product.c.dtype();
  std::vector<Tiling> choices = tilings(device, family, dtype);
  if (choices.empty()) {
    warn_of_failure(device, dtype, family,
                    "the device has too little local memory or too small groups");
  }
  while (!choices.empty()) {
    const GemmPlan plan = plan_gemm(product, choices);
    const std::optional<std::string> fault = self_check(product, plan.tiling);
    if (!fault) return plan;
    warn_of_failure(device, dtype, family, *fault);
    choices.erase(std::find_if(choices.begin(), choices.end(), [&](const Tiling& tiling) {
      return tiling.name() == plan.tiling.name();
    }));
  }
  return std::nullopt;
}

// Calls `launch_into` with the product itself, or with one whose C has a matrix for each part.
template <typename Launch>
void run_in_parts(const Gemm& product, std::int64_t parts, Launch launch_into) {
  if (parts == 1) return launch_into(product, 1);
  const Array& c = product.c;
  const Array partial =
      empty({c.extent(0), parts, product.n(), product.m()}, c.dtype(), c.device());
  launch_into(
      {product.a, product.b, swap_axes(reshape(partial, {-1, product.n(), product.m()}), 1, 2),
       product.alpha, 0, product.symmetric},
      parts);
  ReduceOptions over_parts;
  over_parts.axes = Axes{1};
  over_parts.dtype = c.dtype();
  Array sum = swap_axes(reduce(Reduction::sum, partial, over_parts), 1, 2);
  if (product.beta != 0)
    sum =
        elementwise("add", {sum, elementwise("multiply", {c, Scalar(product.beta).to(c.dtype())})});
  assign(c, std::move(sum));
}

// A launch can be cut only between work-groups, so a deeper product is a sum of shallower ones.
// Where it is divided depends on the shape alone.
template <typename Launch>
void run_plan(const Gemm& product, const GemmPlan& plan, Launch launch_into) {
  const std::int64_t depth = plan.parts * most_depth(plan.tiling.family);
  if (product.k() <= depth) return run_in_parts(product, plan.parts, launch_into);
  for (std::int64_t first = 0; first < product.k(); first += depth) {
    const std::int64_t count = std::min(depth, product.k() - first);
    run_in_parts(
        {slice(product.a, 2, first, count), slice(product.b, 1, first, count), product.c,
         product.alpha, first == 0 ? product.beta : 1, product.symmetric, product.mirrored},
        ceil_div(count, most_depth(plan.tiling.family)), launch_into);
  }
}

bool suits_split_floats(const Gemm& product) {
  if (os::environment("GPULA_GEMM") == "tensor") return true;
  return product.k() >= kLeastDepthForSplitFloats && std::min(product.m(), product.n()) >= 128 &&
         multiply_adds(product) >= kLeastWorkForSplitFloats;
}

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

// Both kernels are launched, and the data decides on the device which of them works.
bool run_split_floats(const Gemm& product) {
  if (!suits_split_floats(product)) return false;
  const std::optional<GemmPlan> fast = trusted_plan(product, KernelFamily::tensor);
  const std::optional<GemmPlan> plain = trusted_plan(product, KernelFamily::gpu);
  if (!fast || !plain) return false;
  const Array flag = full({1}, 0, DType::int32, product.c.device());
  flag_unsplittable(product.a, flag);
  if (!product.symmetric) flag_unsplittable(product.b, flag);
  if (multiply_adds(product) > kMostWorkBehindGate) {
    const GemmPlan& plan = item(flag).integer() == 0 ? *fast : *plain;
    run_plan(product, plan, [&](const Gemm& part, std::int64_t parts) {
      launch_gemm(part, {plan.tiling, parts});
    });
    return true;
  }
  run_plan(product, *fast, [&](const Gemm& part, std::int64_t parts) {
    launch_gemm(part, {fast->tiling, parts}, Gate{flag, 0});
    launch_gemm(part, {plain->tiling, parts}, Gate{flag, 1});
  });
  return true;
}

// The last resort, for real types.
void viennacl_gemm(const Gemm& product) {
  const Array& c = product.c;
  for (std::int64_t i = 0; i < c.extent(0); ++i) {
    const Array a = select(product.a, 0, i);
    const Array b = select(product.b, 0, i);
    // ViennaCL multiplies the old contents by beta, so a NaN there would survive.
    Array sum = full({product.m(), product.n()}, 0, c.dtype(), c.device(), Order::column_major);
    viennacl_product(a, b, sum);
    const Array target = select(c, 0, i);
    if (product.alpha != 1) sum = elementwise("multiply", {sum, product.alpha});
    if (product.beta != 0)
      sum = elementwise("add", {sum, elementwise("multiply", {target, product.beta})});
    assign(target, std::move(sum));
  }
}

}  // namespace

void gemm(Gemm product) {
  product.a = with_unit_stride(product.a);
  product.b = product.symmetric ? swap_axes(product.a, 1, 2) : with_unit_stride(product.b);
  if (gemm_by_int8(product)) return;
  const DType dtype = product.c.dtype();
  for (const KernelFamily family : kernel_families(product.c.device(), dtype)) {
    if (family == KernelFamily::tensor && dtype == DType::float32) {
      if (run_split_floats(product)) return;
    } else if (const std::optional<GemmPlan> plan = trusted_plan(product, family)) {
      return run_plan(product, *plan, [&](const Gemm& part, std::int64_t parts) {
        launch_gemm(part, {plan->tiling, parts});
      });
    }
  }
  if (!is_floating(dtype)) {
    throw DeviceError(text("no kernel for integer products works on ", product.c.device().id,
                           ". Convert the matrices to a floating type."));
  }
  viennacl_gemm(product);
}

std::string product_tier(const Device& device, DType dtype) {
  return serves_large_products(device, dtype) ? "ozaki" : native_tier(device, dtype);
}

std::string native_tier(const Device& device, DType dtype) {
  const Array square = swap_axes(empty({1, 64, 64}, dtype, device), 1, 2);
  for (const KernelFamily family : kernel_families(device, dtype)) {
    if (trusted_plan({square, square, square}, family)) {
      return family == KernelFamily::tensor ? "tensor" : "portable";
    }
  }
  return "viennacl";
}

}  // namespace gpula
