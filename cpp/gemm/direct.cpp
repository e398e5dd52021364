#include <algorithm>

#include "array/access.hpp"
#include "gemm/routes.hpp"

namespace gpula {
namespace {

// Granlund and Montgomery's division by multiplying.
gemm_arguments::Divisor divisor_of(std::int64_t divisor) {
  std::int64_t shift = 31;
  while (std::int64_t{1} << (shift - 31) < divisor) ++shift;
  return {divisor, (std::int64_t{1} << shift) / divisor + 1, shift};
}

}  // namespace

void launch_direct(const Gemm& product, std::int64_t parts) {
  const Array& c = product.c;
  // Neighbours take a run of rows, and then the same run in the next column.
  const std::int64_t runs = ceil_div(product.m(), 32);
  const std::int64_t rows_in_run = ceil_div(product.m(), runs);
  const Array& weights = product.weights ? *product.weights : product.a;
  const gemm_arguments::DirectProduct argument{product.m(),
                                               product.k(),
                                               rows_in_run * product.n() * runs * c.extent(0),
                                               strided(product.a, 2),
                                               strided(product.b, 1),
                                               {c.offset(), c.stride(2), c.stride(0)},
                                               {weights.offset(), 0, weights.stride(0)},
                                               divisor_of(rows_in_run),
                                               divisor_of(product.n()),
                                               divisor_of(runs),
                                               divisor_of(parts),
                                               product.symmetric,
                                               product.reads_a.is_conjugated,
                                               product.reads_b.is_conjugated,
                                               product.keeps_na && parts == 1};
  Arguments arguments = Arguments::of(readable(product.a), readable(product.b), writable(c),
                                      readable(weights), argument);
  add_factor(arguments, product.alpha, c.dtype());
  add_factor(arguments, product.beta, c.dtype());
  Module(c.device(), typed_program("gemm/direct.cl", c.dtype())
                         .define("A_WEIGHTED", product.reads_a.is_weighted)
                         .define("B_WEIGHTED", product.reads_b.is_weighted))
      .kernel("gemm")
      .launch_items(argument.items, ceil_div(product.k(), parts) + 4, arguments);
}

}  // namespace gpula
