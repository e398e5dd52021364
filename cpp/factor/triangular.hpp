#pragma once

#include "gemm/gemm.hpp"

namespace gpula {

#include "factor/diagonal.shared.cl"

/// Each overwrites B with the solution of T X = B (BLAS's trsm).
void solve_lower(const GemmOperand& t, const Array& b, Diagonal diagonal = kGivenDiagonal);
void solve_upper(const GemmOperand& t, const Array& b, Diagonal diagonal = kGivenDiagonal);

/// A new stack whose row i is row `order[i]` of B, or with no B of the identity, which has the type
/// of `like`. `order` is dense int32, with a row for each matrix.
Array take_rows(const std::optional<Array>& b, const Array& order, const Array& like);

}  // namespace gpula
