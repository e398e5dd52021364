#pragma once

#include "gpula/array.hpp"

namespace gpula {

enum class Diagonal : std::uint8_t { given, unit, halved };
/// Each overwrites B with the solution of T X = B (BLAS's trsm).
void solve_lower(const Array& t, const Array& b, Diagonal diagonal = Diagonal::given);
void solve_upper(const Array& t, const Array& b, Diagonal diagonal = Diagonal::given);

}  // namespace gpula
