#pragma once

#include "gpula/solvers.hpp"

namespace gpula {

/// A view if the matrices are real.
/// The whole matrices that one triangle stands for. The diagonal's imaginary parts are ignored.
Array hermitian_from(const Array& matrices, Triangle triangle);

}  // namespace gpula
