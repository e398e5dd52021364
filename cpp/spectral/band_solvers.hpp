#pragma once

#include "gpula/decompositions.hpp"

/// The spectra of the bands that `tridiagonalise` and `bidiagonalise` make of `Scaled` matrices.
/// Values are scaled back by its `exponents`. Nothing here waits for the device.
namespace gpula {

/// Ascending (LAPACK's stebz).
Array tridiagonal_eigenvalues(const Array& band, const Array& exponents);
/// Descending (LAPACK's bdsvdx).
Array bidiagonal_singular_values(const Array& band, const Array& exponents);

/// LAPACK's stedc.
Eigensystem tridiagonal_eigensystem(const Array& band, const Array& exponents);
/// LAPACK's bdsdc.
Svd bidiagonal_svd(const Array& band, const Array& exponents);

}  // namespace gpula
