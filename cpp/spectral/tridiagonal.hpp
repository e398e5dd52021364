#pragma once

#include "gpula/decompositions.hpp"

/// A band is a stack of symmetric tridiagonal matrices, each as two columns: its diagonal, and the
/// elements beside that, followed by a zero. All matrices here have elements of at most about 1.
namespace gpula {

struct BandReduction {
  Array band;
  /// The reflectors of Q and of P; those of P, and a symmetric matrix's Q, skip the first row.
  std::vector<Array> reflectors;
};

/// Q' A Q is the band. Overwrites the symmetric stack.
BandReduction tridiagonalise(const Array& a);
/// Q' A P is upper bidiagonal. The band is Golub and Kahan's, of twice the size: its eigenvalues
/// are the singular values with both signs, and its vectors interleave the right and left ones.
/// Overwrites the square stack.
BandReduction bidiagonalise(const Array& a);

}  // namespace gpula
