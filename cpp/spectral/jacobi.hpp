#pragma once

#include <optional>

#include "factor/stack_kernels.hpp"
#include "gpula/decompositions.hpp"

/// Small matrices, each decomposed whole in local memory: see kernels/spectral/jacobi.cl.
/// `complaint` starts the error for values that are not finite.
namespace gpula {

#include "spectral/jacobi.shared.cl"

/// Whether the device has room for a matrix of `stack`, or for a U of `columns` if that is wider.
bool suits_jacobi(const Array& stack, std::int64_t columns);

/// Of the Hermitian matrices that the lower triangles stand for. Unless wanted, the vectors have no
/// columns.
Eigensystem jacobi_eigensystem(std::string_view complaint, const Array& stack, bool wants_vectors);
/// Of matrices that are not wide. With no `u_columns`, V has no columns either. The values are
/// scaled back by the `exponents` of a `Scaling`, if there was one.
Svd jacobi_svd(std::string_view complaint, const Array& stack, std::int64_t u_columns,
               const std::optional<Array>& exponents = {});

// For other programs that include kernels/spectral/jacobi_sweeps.cl

/// With the room that the device has for matrices of the type of `like`.
Program jacobi_program(std::string_view file, const Array& like);
/// How groups of `group` items hold `count` matrices of the type of `like`.
JacobiPacking jacobi_packing(const Array& like, std::int64_t group, std::int64_t count,
                             std::int64_t rows, std::int64_t columns, std::int64_t kept_columns);
Work jacobi_work(const JacobiPacking& packing, std::int64_t count);

}  // namespace gpula
