#pragma once

/// What a gpula.Array keeps in its `_handle` slot. Each operation makes one, and an instance of a
/// pybind11 class would cost as much as the operation itself.

#include "gil.hpp"
#include "gpula/array.hpp"

namespace gpula::python {

py::object new_handle(Array array);
/// Valid for as long as the handle lives.
const Array& array_in(py::handle handle);

void bind_handle(py::module_& module);

}  // namespace gpula::python
