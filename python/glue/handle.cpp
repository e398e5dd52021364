#include "handle.hpp"

#include <array>

#include "casters.hpp"

namespace gpula::python {
namespace {

struct Handle {
  PyObject base;
  Array array;
};

// Set on import and never released: arrays may outlive the module.
PyTypeObject* handle_type = nullptr;

Array& unchecked_array(PyObject* handle) { return reinterpret_cast<Handle*>(handle)->array; }

void destroy_handle(PyObject* handle) {
  unchecked_array(handle).~Array();
  PyObject_Free(handle);
  Py_DECREF(handle_type);
}

template <py::object (*get)(const Array&)>
PyGetSetDef handle_property(const char* name) {
  const getter call = [](PyObject* handle, void* /*closure*/) -> PyObject* {
    try {
      return get(unchecked_array(handle)).release().ptr();
    } catch (const std::exception&) {
      return PyErr_NoMemory();
    }
  };
  return {name, call, nullptr, nullptr, nullptr};
}

py::object shape_of(const Array& array) {
  py::tuple shape(array.rank());
  for (int axis = 0; axis < array.rank(); ++axis) shape[axis] = array.extent(axis);
  return std::move(shape);
}

py::object strides_of(const Array& array) { return py::cast(array.strides()); }
py::object offset_of(const Array& array) { return py::int_(array.offset()); }
py::object rank_of(const Array& array) { return py::int_(array.rank()); }
py::object size_of(const Array& array) { return py::int_(array.size()); }
py::object dtype_of(const Array& array) { return to_python(array.dtype()); }
py::object nearest_order_of(const Array& array) { return py::cast(array.nearest_order()); }
py::object device_of(const Array& array) {
  return py::cast(&array.device(), py::return_value_policy::reference);
}

}  // namespace

py::object new_handle(Array array) {
  PyObject* handle = PyType_GenericAlloc(handle_type, 0);
  if (!handle) throw py::error_already_set();
  new (&unchecked_array(handle)) Array(std::move(array));
  return py::reinterpret_steal<py::object>(handle);
}

const Array& array_in(py::handle handle) {
  if (Py_TYPE(handle.ptr()) == handle_type) return unchecked_array(handle.ptr());
  throw TypeError("this Array's _handle has been overwritten. Make the array again.");
}

void bind_handle(py::module_& module) {
  static std::array properties{handle_property<shape_of>("shape"),
                               handle_property<strides_of>("strides"),
                               handle_property<offset_of>("offset"),
                               handle_property<rank_of>("rank"),
                               handle_property<size_of>("size"),
                               handle_property<dtype_of>("dtype"),
                               handle_property<nearest_order_of>("order"),
                               handle_property<device_of>("device"),
                               PyGetSetDef{}};
  std::array slots{PyType_Slot{Py_tp_dealloc, reinterpret_cast<void*>(destroy_handle)},
                   PyType_Slot{Py_tp_getset, properties.data()}, PyType_Slot{}};
  PyType_Spec spec{"gpula._core.Handle", sizeof(Handle), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  const py::handle type = PyType_FromSpec(&spec);
  if (!type) throw py::error_already_set();
  handle_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  module.attr("Handle") = type;
}

}  // namespace gpula::python
