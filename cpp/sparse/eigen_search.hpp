#pragma once

#include "sparse/blocks.hpp"

namespace gpula {

struct HermitianProblem {
  const char* name;
  /// Square, floating and Hermitian.
  LinearOperator map;
  /// A polynomial of the map takes over if more restarts than this seem to be left.
  double patience = 3;
  /// If the map is an inverse: the norm of the error in the matrix that was inverted. The caller
  /// must then apply the map to the vectors once more.
  double inverted_error = 0;
};

/// No convergence, as opposed to bad input.
struct SearchFailed : LinAlgError {
  using LinAlgError::LinAlgError;
};

struct FoundPairs : Eigensystem {
  /// The residual that rounding left, if that is not small beside even the largest value found
  /// with it. Else 0.
  double blur = 0;
};

/// Projects again and again, since what one projection leaves of a huge share can still be large.
Array cleared_of(const Array& basis, Array block);

/// Pairs of the largest magnitude, the largest or the smallest, the most wanted first. Of the
/// options it reads the tolerance, the restarts and the start.
FoundPairs search_eigenpairs(const HermitianProblem& problem, std::int64_t count, Wanted wanted,
                             const SpectrumOptions& options);

/// The leading right singular vectors of an operator whose products read so many entries.
Array leading_right_vectors(const char* name, const LinearOperator& a, std::int64_t count,
                            const SpectrumOptions& options, std::int64_t entries);

}  // namespace gpula
