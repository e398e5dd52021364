#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// C = A B for real matrices. C is column-major, and holds no NaN beforehand.
void viennacl_product(const Array& a, const Array& b, const Array& c);

}  // namespace gpula
