#pragma once

#include <functional>

#include "gpula/decompositions.hpp"

namespace gpula {

/// LAPACK's geqrf, of a stack that is not empty, whose elements are near 1, and that `working_copy`
/// returns afresh, with contiguous columns. LINPACK does `always` reflect.
Qr geqrf(const std::function<Array()>& working_copy, bool always, bool keep_reflectors);

/// `qr` of a stack. `complaint` starts the error for values that are not finite. With
/// `Dialect::r` the signs are LINPACK's.
Qr factor_qr(std::string_view complaint, const Array& stack, Dialect dialect = Dialect::numpy);
/// R alone, which costs a tall matrix less.
Array factor_r(std::string_view complaint, const Array& stack);

/// Overwrites C with Q C or Q' C, for reflectors as `Qr` has them (LAPACK's ormqr).
void apply_reflectors(const Array& reflectors, const Array& c, bool transposed);
/// Q times `top` padded with zeros, and beyond its columns the identity's, up to `columns`.
Array expand_by_q(const Array& reflectors, const Array& top, std::int64_t columns);

}  // namespace gpula
