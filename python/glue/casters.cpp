#include "casters.hpp"

#include <algorithm>
#include <array>

#include "handle.hpp"

namespace gpula::python {
namespace {

constexpr int kNumpyTypes = static_cast<int>(DType::complex128) + 1;

// Set on import and never released: arrays may outlive the module.
py::handle array_type;
py::handle handle_slot;
py::handle numpy_scalar_type;
std::array<py::handle, kNumpyTypes> numpy_dtypes;
std::array<py::handle, kNumpyTypes> scalar_types;

py::object instance_of(py::handle type, Array array) {
  auto object = py::reinterpret_steal<py::object>(
      PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.ptr()), 0));
  if (!object) throw py::error_already_set();
  py::setattr(object, handle_slot, new_handle(std::move(array)));
  return object;
}

Scalar integer_from(py::handle object) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return value;
  const std::uint64_t large = PyLong_AsUnsignedLongLong(object.ptr());
  if (PyErr_Occurred()) throw py::error_already_set();
  return large;
}

}  // namespace

void set_array_class(const py::type& array_class) {
  array_type = array_class.inc_ref();
  handle_slot = PyUnicode_InternFromString("_handle");
  numpy_scalar_type = py::object(py::module_::import("numpy").attr("generic")).release();
  for (int i = 0; i < kNumpyTypes; ++i) {
    numpy_dtypes[i] = py::dtype(name_of(static_cast<DType>(i))).release();
  }
}

void set_scalar_class(DType dtype, const py::type& scalar_class) {
  scalar_types.at(static_cast<int>(dtype)) = scalar_class.inc_ref();
}

bool is_device_scalar(py::handle object) {
  const py::handle type = py::type::handle_of(object);
  return std::any_of(scalar_types.begin(), scalar_types.end(),
                     [&](py::handle each) { return each.is(type); });
}

std::optional<Array> array_from(py::handle object) {
  if (!PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(array_type.ptr()))) {
    return std::nullopt;
  }
  return array_in(py::getattr(object, handle_slot));
}

Array array_or_upload(py::handle object) {
  if (std::optional<Array> array = array_from(object)) return std::move(*array);
  const py::object asarray = py::module_::import("gpula").attr("asarray");
  return array_from(call_python(asarray, py::make_tuple(object))).value();
}

py::object to_python(Array array) {
  const py::handle type =
      array.rank() > 0 ? array_type : scalar_types.at(static_cast<int>(array.dtype()));
  return instance_of(type, std::move(array));
}

py::object to_python(Writable made) { return instance_of(array_type, std::move(made.array)); }

py::object view_to_python(Array view, py::handle parent) {
  const py::handle type = py::type::handle_of(parent);
  if (type.is(array_type) || is_device_scalar(parent)) {
    return instance_of(array_type, std::move(view));
  }
  const std::optional<Array> source = array_from(parent);
  const bool is_shared = source && source->storage() == view.storage();
  return instance_of(is_shared ? type : array_type, std::move(view));
}

std::optional<Scalar> scalar_from(py::handle object) {
  PyObject* raw = object.ptr();
  if (PyFloat_CheckExact(raw)) return PyFloat_AsDouble(raw);
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyLong_Check(raw)) return integer_from(object);
  // NumPy's scalars keep their type, and some of them are Python floats too.
  if (py::isinstance(object, numpy_scalar_type)) {
    const py::array element = py::array::ensure(object);
    return Scalar(dtype_from(element.dtype()), element.data());
  }
  if (PyFloat_Check(raw)) return PyFloat_AsDouble(raw);
  if (!PyComplex_Check(raw)) return std::nullopt;
  return Scalar::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
}

py::object to_python(const Scalar& scalar) {
  return py::array(py::dtype(to_python(scalar.dtype())), Shape{}, scalar.data()).attr("item")();
}

DType dtype_from(const py::dtype& dtype) {
  for (int i = 0; i < kNumpyTypes; ++i) {
    const auto candidate = py::reinterpret_borrow<py::dtype>(numpy_dtypes[i]);
    if (candidate.kind() == dtype.kind() && candidate.itemsize() == dtype.itemsize()) {
      return static_cast<DType>(i);
    }
  }
  const std::string_view kinds = "OSUTMmV";
  constexpr std::array kNames{"object", "text", "text", "text", "date", "duration", "structured"};
  const std::size_t found = kinds.find(dtype.kind());
  throw TypeError(
      "gpula cannot hold " + std::string(found < kinds.size() ? kNames[found] : "such") +
      " data (dtype " + py::str(dtype).cast<std::string>() +
      "). Convert it to bool, an integer type, float32, float64, complex64 or complex128.");
}

py::object to_python(DType dtype) {
  return py::reinterpret_borrow<py::object>(numpy_dtypes.at(static_cast<int>(dtype)));
}

}  // namespace gpula::python
