#include "array/access.hpp"
#include "gemm/routes.hpp"

namespace gpula {

void restore_na(const Gemm& product) {
  constexpr std::int64_t kRun = 1024;
  const Array& c = product.c;
  const std::int64_t runs_deep = ceil_div(product.k(), kRun);
  const std::int64_t row_items = product.m() * ceil_div(product.n(), kRun) * runs_deep;
  const std::int64_t column_items = product.n() * ceil_div(product.m(), kRun) * runs_deep;
  const Module module(c.device(),
                      typed_program("gemm/restore_na.cl", c.dtype()).define("RUN", kRun));
  Work work(ceil_div(row_items + column_items, module.group_size()),
            module.group_size() * kRun / 8);
  work.is_even = false;
  module.kernel("restore_na")
      .launch(work, Arguments::of(writable(c), product.m(), product.n(), product.k(), row_items,
                                  readable(product.a), strided(product.a, 2), readable(product.b),
                                  strided(product.b, 1),
                                  readable(product.weights ? *product.weights : product.a),
                                  product.weights ? product.weights->offset() : -1));
}

}  // namespace gpula
