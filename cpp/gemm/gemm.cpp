#include "gemm/gemm.hpp"

#include <mutex>
#include <set>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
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

class FailedFamilies {
 public:
  bool contain(const Device& device, DType dtype, KernelFamily family) {
    const std::lock_guard lock(mutex_);
    return failed_.count({&device, dtype, family}) > 0;
  }

  void add(const Device& device, DType dtype, KernelFamily family, const std::string& fault) {
    {
      const std::lock_guard lock(mutex_);
      if (!failed_.insert({&device, dtype, family}).second) return;
    }
    warn(text("the ", family == KernelFamily::tensor ? "tensor-core" : "portable", " product for ",
              host_name_of(dtype), " failed its self-check on ", device.id,
              ", so a slower tier serves: ", fault.substr(0, 400)));
  }

 private:
  std::mutex mutex_;
  std::set<std::tuple<const Device*, DType, KernelFamily>> failed_;
} failed_families;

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
  if (failed_families.contain(device, dtype, family)) return std::nullopt;
  std::optional<std::string> fault = "the device has too little local memory or too small groups";
  if (!tilings(device, family, dtype).empty()) {
    const GemmPlan plan = plan_gemm(product, family);
    fault = self_check(product, plan.tiling);
    if (!fault) return plan;
  }
  failed_families.add(device, dtype, family, *fault);
  return std::nullopt;
}

// Calls `launch_into` with the product itself, or with one whose C has a matrix for each part.
template <typename Launch>
void run_in_parts(const Gemm& product, std::int64_t parts, Launch launch_into) {
  if (parts == 1) return launch_into(product);
  const Array& c = product.c;
  const Array partial =
      empty({c.extent(0), parts, product.n(), product.m()}, c.dtype(), c.device());
  launch_into({product.a, product.b,
               swap_axes(reshape(partial, {-1, product.n(), product.m()}), 1, 2), product.alpha, 0,
               product.symmetric});
  ReduceOptions over_parts;
  over_parts.axes = Axes{1};
  over_parts.dtype = c.dtype();
  Array sum = swap_axes(reduce(Reduction::sum, partial, over_parts), 1, 2);
  if (product.beta != 0)
    sum = elementwise("add", {sum, elementwise("multiply", {c, product.beta})});
  assign(c, std::move(sum));
}

bool suits_split_floats(const Gemm& product) {
  if (os::environment("GPULA_GEMM") == "tensor") return true;
  return product.k() >= kLeastDepthForSplitFloats && std::min(product.m(), product.n()) >= 128 &&
         static_cast<double>(product.c.size()) * static_cast<double>(product.k()) >=
             kLeastWorkForSplitFloats;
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
  const std::int64_t group = usual_group_size(operand.device());
  launch(context_of(operand), Program("gemm/float_range.cl"), "flag_unsplittable",
         Grid::of(ceil_div(count, 8 * group), group),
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
  run_in_parts(product, fast->parts, [&](const Gemm& part) {
    launch_gemm(part, *fast, Gate{flag, 0});
    launch_gemm(part, {plain->tiling, fast->parts}, Gate{flag, 1});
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
  const DType dtype = product.c.dtype();
  for (const KernelFamily family : kernel_families(product.c.device(), dtype)) {
    if (family == KernelFamily::tensor && dtype == DType::float32) {
      if (run_split_floats(product)) return;
    } else if (const std::optional<GemmPlan> plan = trusted_plan(product, family)) {
      return run_in_parts(product, plan->parts,
                          [&](const Gemm& part) { launch_gemm(part, *plan); });
    }
  }
  if (!is_floating(dtype)) {
    throw DeviceError(text("no kernel for integer products works on ", product.c.device().id,
                           ". Convert the matrices to a floating type."));
  }
  viennacl_gemm(product);
}

void multiply_add(const Array& c, const Array& a, const Array& b, double alpha, double beta,
                  bool symmetric) {
  if (c.size() == 0) return;
  if (c.stride(1) == 1) return gemm({a, b, c, alpha, beta, symmetric});
  gemm({matrix_transpose(b), matrix_transpose(a), matrix_transpose(c), alpha, beta, symmetric});
}

std::string product_tier(const Device& device, DType dtype) {
  const Array square = swap_axes(empty({1, 64, 64}, dtype, device), 1, 2);
  for (const KernelFamily family : kernel_families(device, dtype)) {
    if (trusted_plan({square, square, square}, family)) {
      return family == KernelFamily::tensor ? "tensor" : "portable";
    }
  }
  return "viennacl";
}

}  // namespace gpula
