#pragma once

#include "gpula/solvers.hpp"

namespace gpula {

/// The whole matrices that one triangle stands for. The diagonal's imaginary parts are ignored.
Array hermitian_from(const Array& matrices, Triangle triangle);

}  // namespace gpula
