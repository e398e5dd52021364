#include "factor/hermitian.hpp"

#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"

namespace gpula {

Array hermitian_from(const Array& matrices, Triangle triangle) {
  const Array lower = triangle == Triangle::lower ? matrices : conjugate_transpose(matrices);
  Array whole =
      elementwise("add", {lower_triangle(lower), upper_triangle(conjugate_transpose(lower), 1)});
  if (kind_of(whole.dtype()) == Kind::complex) assign(complex_part(diagonal(whole), 1), 0);
  return whole;
}

}  // namespace gpula
