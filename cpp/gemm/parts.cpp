// Products whose depth is cut, to fill the device or to keep launches short.

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "device/group_check.hpp"
#include "gemm/routes.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

void sum_parts(const Array& partial, std::int64_t parts, const Array& c, double beta);

bool sums_parts_correctly(const Device& device) {
  constexpr std::int64_t kParts = 301;
  constexpr std::int64_t kElements = 11;
  const std::vector<double> values = check_values(kParts * kElements);
  std::vector<double> expected(kElements);
  for (std::size_t at = 0; at < values.size(); ++at) expected[at % kElements] += values[at];
  const Array c = empty({1, kElements, 1}, widest_real(device), device);
  sum_parts(send(values, {kParts, kElements}, c), kParts, c, 0);
  return fetch(c) == expected;
}

const GroupCheck kSumPartsCheck{"parts of products", sums_parts_correctly};

void sum_parts(const Array& partial, std::int64_t parts, const Array& c, double beta) {
  const Device& device = c.device();
  const Module module(device, typed_program("gemm/sum_parts.cl", c.dtype()),
                      trusted_group_size(device, kSumPartsCheck, group_size_for(device)));
  // Several items share an element until the device is full.
  cl_uint lane_bits = 0;
  while (2 << lane_bits <= std::min(module.group_size(), parts / 2) &&
         c.size() << lane_bits < std::int64_t{512} * device.multiprocessors) {
    ++lane_bits;
  }
  const auto to_uint = [](std::int64_t count) { return static_cast<cl_uint>(count); };
  Arguments arguments =
      Arguments::of(readable(partial), to_uint(parts), to_uint(c.extent(1)),
                    to_uint(c.extent(1) * c.extent(2)), to_uint(c.size()), lane_bits, writable(c),
                    gemm_arguments::Placement{c.offset(), c.stride(2), c.stride(0)});
  add_factor(arguments, beta, c.dtype());
  const std::int64_t width = module.group_size() >> lane_bits;
  module.kernel("sum_parts").launch({ceil_div(c.size(), width), width * parts}, arguments);
}

void launch_either(const Gemm& product, const GemmPlan& plan,
                   const std::optional<Standby>& standby) {
  if (!standby) return launch_gemm(product, plan);
  launch_gemm(product, plan, Gate{standby->flag, 0});
  launch_gemm(product, {standby->tiling, plan.parts}, Gate{standby->flag, 1});
}

void run_in_parts(const Gemm& product, const GemmPlan& plan,
                  const std::optional<Standby>& standby) {
  if (plan.parts == 1) return launch_either(product, plan, standby);
  const Array& c = product.c;
  Gemm into_parts = product;
  into_parts.c = swap_axes(
      empty({c.extent(0) * plan.parts, product.n(), product.m()}, c.dtype(), c.device()), 1, 2);
  into_parts.beta = 0;
  into_parts.mirrored = true;
  launch_either(into_parts, plan, standby);
  sum_parts(into_parts.c, plan.parts, c, product.beta);
}

}  // namespace

Gemm depth_range(const Gemm& product, std::int64_t first, std::int64_t count) {
  Gemm range = product;
  range.a = slice(product.a, 2, first, count);
  range.b = slice(product.b, 1, first, count);
  if (product.weights) range.weights = slice(*product.weights, 1, first, count);
  if (first > 0) range.beta = 1;
  return range;
}

// A launch can be cut only between work-groups, so a deeper product is a sum of shallower ones.
// Where it is divided depends on the shape alone.
void run_plan(const Gemm& product, const GemmPlan& plan, const std::optional<Standby>& standby) {
  const std::int64_t most = most_depth(plan.tiling.family);
  if (product.k() <= plan.parts * most) return run_in_parts(product, plan, standby);
  for (std::int64_t first = 0; first < product.k(); first += plan.parts * most) {
    const std::int64_t count = std::min(plan.parts * most, product.k() - first);
    run_in_parts(depth_range(product, first, count), {plan.tiling, ceil_div(count, most)}, standby);
  }
}

}  // namespace gpula
