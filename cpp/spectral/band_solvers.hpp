#pragma once

#include <functional>

#include "gpula/decompositions.hpp"

/// The spectra of the bands that `tridiagonalise` and `bidiagonalise` make after a `Scaling`.
/// Values are scaled back by its `exponents`. Nothing here waits for the device.
namespace gpula {

/// Ascending (LAPACK's stebz).
Array tridiagonal_eigenvalues(const Array& band, const Array& exponents);
/// Descending (LAPACK's bdsvdx).
Array bidiagonal_singular_values(const Array& band, const Array& exponents);

/// LAPACK's stedc.
Eigensystem tridiagonal_eigensystem(const Array& band, const Array& exponents);
/// LAPACK's bdsdc. V goes through `finish_v` before U is formed, so that whatever that lets go of
/// adds nothing to the peak of memory.
Svd bidiagonal_svd(
    const Array& band, const Array& exponents,
    const std::function<void(Array& v)>& finish_v = [](Array&) {});

}  // namespace gpula
