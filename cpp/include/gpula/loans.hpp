#pragma once

/// What the two bindings' tables of C functions share. inst/include/gpula.h gives the meaning of
/// the numbers.

#include <any>

#include "gpula/array.hpp"

struct gpula_view;

namespace gpula::loans {

const gpula_view* borrow(const Array& array, int access, int type, int layout);
const gpula_view* create(int rank, const std::int64_t* shape, int type, int layout,
                         const gpula_view* like);
/// Ends the loan, even if it throws.
Array finish(const gpula_view* view);
void release(const gpula_view* view) noexcept;

/// What a binding wants to know again when it finishes the array.
std::any& note_of(const gpula_view& view);

using Function = void (*)();
Function opencl_function(const char* name) noexcept;

}  // namespace gpula::loans
