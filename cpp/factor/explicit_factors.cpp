// Packed factorisations as ordinary matrices.

#include <algorithm>

#include "factor/host_lapack.hpp"
#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"

namespace gpula {

ExplicitQr explicit_qr(const Array& a, bool complete) {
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
