// Packed factorisations as ordinary matrices.

#include <algorithm>

#include "array/build_ahead.hpp"
#include "factor/host_lapack.hpp"
#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {

std::optional<std::int64_t> first_zero_pivot(const Array& factors) {
  const Array pivots = diagonal(factors);
  const std::vector<double> is_zero = fetch(elementwise("equal", {pivots, 0}));
  const auto found = std::find(is_zero.begin(), is_zero.end(), 1);
  if (found == is_zero.end()) return std::nullopt;
  return (found - is_zero.begin()) % pivots.extent(-1);
}

ExplicitLu explicit_lu(const Array& factors) {
  const std::int64_t k = std::min(factors.extent(-2), factors.extent(-1));
  const Array l = lower_triangle(slice(factors, -1, 0, k));
  assign(diagonal(l), 1);
  return {l, upper_triangle(slice(factors, -2, 0, k))};
}

Array permutation_matrix(const Array& rows, DType dtype) {
  const Array down = expand_axis(iota(rows.extent(-1), rows.device()), 1);
  return astype(elementwise("equal", {down, expand_axis(rows, -2)}), real_part_of(dtype));
}

ExplicitQr explicit_qr(const Array& a, bool complete) {
  const BuildAhead ahead("explicit qr", {&a}, [&](auto& like) { explicit_qr(like[0], complete); });
  if (auto found = host_lapack::explicit_qr(a, complete)) return *found;
  const Qr packed = qr(a, NonFinite::propagate);
  Array r = packed.r;
  if (complete && a.extent(-2) > a.extent(-1)) {
    r = full(a.shape(), 0, r.dtype(), a.device());
    assign(slice(r, -2, 0, a.extent(-1)), packed.r);
  }
  return {form_q(packed.reflectors, r.extent(-2)), r};
}

}  // namespace gpula
