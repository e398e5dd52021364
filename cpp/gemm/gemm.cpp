#include "gemm/gemm.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gemm/by_int8.hpp"
#include "gemm/routes.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/views.hpp"
#include "vcl/product.hpp"

namespace gpula {
namespace {

// Once for a family and type, however many of its tilings fail.
void warn_of_failure(const Device& device, DType dtype, KernelFamily family,
                     const std::string& fault) {
  static std::mutex mutex;
  static std::set<std::tuple<const Device*, DType, KernelFamily>> warned;
  {
    const std::lock_guard lock(mutex);
    if (!warned.insert({&device, dtype, family}).second) return;
  }
  warn(text("a ", is_portable(family) ? "portable" : "tensor-core", " product for ",
            host_name_of(dtype), " failed its self-check on ", device.id,
            ", so a slower kernel serves: ", fault.substr(0, 400)));
}

Array with_unit_stride(Array operand) {
  const bool has_one = operand.stride(1) == 1 || operand.stride(2) == 1;
  if (has_one && operand.stride(1) >= 0 && operand.stride(2) >= 0) return operand;
  if (operand.extent(0) > 1 && operand.stride(0) == 0) {
    return broadcast_to(with_unit_stride(slice(operand, 0, 0, 1)), operand.shape());
  }
  return copy(operand, Order::row_major);
}

void give_unit_strides(Gemm& product) {
  product.a = with_unit_stride(std::move(product.a));
  product.b =
      product.symmetric ? swap_axes(product.a, 1, 2) : with_unit_stride(std::move(product.b));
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

// Large ones gain more by three tf32 products than they lose by being copied.
bool is_faster_as_real(const Gemm& product) {
  return product.c.dtype() == DType::complex64 &&
         std::min({product.m(), product.n(), product.k()}) >= 1024;
}

// Each tile weighs its slices again, which beside the tensor cores costs more than one copy would
// if there are many tiles.
bool is_faster_unweighted(const Gemm& product) {
  constexpr std::int64_t kMostLines = 2048;
  if (!product.weights) return false;
  const bool is_a = product.reads_a.is_weighted;
  return (is_a ? product.n() : product.m()) > kMostLines &&
         (is_a ? product.a : product.b).bytes() < context_of(product.c).pool().limit() / 16;
}

bool splits_floats(KernelFamily family) {
  return family == KernelFamily::split || family == KernelFamily::wgmma;
}

std::optional<GemmPlan> trusted_direct_plan(const Gemm& product,
                                            const std::vector<KernelFamily>& families) {
  const auto plain = std::find_if_not(families.begin(), families.end(), splits_floats);
  std::optional<GemmPlan> plan =
      direct_plan(product, plain == families.end() ? KernelFamily::gpu : *plain);
  const std::optional<std::string> fault = plan ? self_check(product, plan->tiling) : std::nullopt;
  if (!fault) return plan;
  warn_of_failure(product.c.device(), product.c.dtype(), KernelFamily::direct, *fault);
  return std::nullopt;
}

void run_tiled(Gemm& product, const std::vector<KernelFamily>& families,
               const std::string& forced) {
  const Device& device = product.c.device();
  const DType dtype = product.c.dtype();
  const bool is_complex = kind_of(dtype) == Kind::complex;
  if (is_complex && (families.empty() || is_faster_as_real(product))) return run_as_real(product);
  give_unit_strides(product);
  for (auto family = families.begin(); family != families.end(); ++family) {
    if (splits_floats(*family)) {
      if (suits_split_floats(product, *family, forced == "tensor") &&
          run_split_floats(product, *family, family[1])) {
        return;
      }
    } else if (*family == KernelFamily::tensor && is_faster_unweighted(product)) {
      return gemm(without_weights(product));
    } else if (const std::optional<GemmPlan> plan = trusted_plan(product, *family)) {
      return run_plan(product, *plan);
    }
  }
  if (is_complex) return run_as_real(product);
  if (!is_floating(dtype)) {
    throw DeviceError(text("no kernel for integer products works on ", device.id,
                           ". Convert the matrices to a floating type."));
  }
  viennacl_gemm(without_weights(product));
}

}  // namespace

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

Gemm without_weights(Gemm product) {
  if (!product.weights) return product;
  if (product.reads_a.is_weighted) {
    product.a =
        with_unit_stride(elementwise("multiply", {product.a, expand_axis(*product.weights, 1)}));
  }
  if (product.symmetric) {
    product.b = swap_axes(product.a, 1, 2);
  } else if (product.reads_b.is_weighted) {
    product.b =
        with_unit_stride(elementwise("multiply", {product.b, expand_axis(*product.weights, 2)}));
  }
  product.reads_a = product.reads_b = {};
  product.weights.reset();
  return product;
}

void gemm(Gemm product) {
  const std::string forced = forced_tier(product.c.device());
  const DType dtype = product.c.dtype();
  std::optional<GemmPlan> direct;
  if (suits_int8(product)) {
    Gemm stored = without_weights(product);
    give_unit_strides(stored);
    gemm_by_int8(stored);
  } else if (dtype == DType::complex128 && suits_int8_as_real(product)) {
    run_as_real(product);
  } else {
    const std::vector<KernelFamily> families = kernel_families(product.c.device(), dtype, forced);
    if (forced != "tensor" && forced != "viennacl") direct = trusted_direct_plan(product, families);
    direct ? run_plan(product, *direct) : run_tiled(product, families, forced);
  }
  const bool has_kept_na =
      direct && direct->parts == 1 && product.k() <= most_depth(KernelFamily::direct);
  if (product.keeps_na && !has_kept_na) restore_na(product);
}

std::string product_tier(const Device& device, DType dtype) {
  return serves_large_products(device, dtype) ? "ozaki" : native_tier(device, dtype);
}

std::string native_tier(const Device& device, DType dtype) {
  const Array square = swap_axes(empty({1, 64, 64}, dtype, device), 1, 2);
  for (const KernelFamily family : kernel_families(device, dtype, forced_tier(device))) {
    if (trusted_plan({square, square, square}, family)) {
      return is_portable(family) ? "portable" : "tensor";
    }
  }
  return kind_of(dtype) == Kind::complex ? native_tier(device, real_part_of(dtype)) : "viennacl";
}

}  // namespace gpula
