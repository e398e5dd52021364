#pragma once

/// Conversions that let the core's functions be bound as they are: gpula.Array, NumPy's dtypes and
/// Python's numbers go in and come out.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <functional>
#include <memory>
#include <optional>

#include "gil.hpp"
#include "gpula/elementwise.hpp"

namespace gpula::python {

/// Every call into the core runs without the GIL, because the core's hooks take it while the core
/// may hold a lock of its own.
using WithoutGil = py::call_guard<ReleasedGil>;

/// An array that stays one with no axes, where a plain Array would reach Python as a scalar.
struct Writable {
  Array array;
};

void set_array_class(const py::type& array_class);
/// The subclasses of gpula.Array for immutable scalars, one for each type.
void set_scalar_class(DType dtype, const py::type& scalar_class);
bool is_device_scalar(py::handle object);
std::optional<Array> array_from(py::handle object);
/// Anything else goes through `gpula.asarray`, which names what it cannot take.
Array array_or_upload(py::handle object);
/// A result with no axes is a scalar, so it must share its memory with no array that is written.
py::object to_python(Array array);
py::object to_python(Writable made);
/// `view` as an array that is read-only if `parent`, of which it is a view, is.
py::object view_to_python(Array view, py::handle parent);

std::optional<Scalar> scalar_from(py::handle object);
py::object to_python(const Scalar& scalar);

DType dtype_from(const py::dtype& dtype);
py::object to_python(DType dtype);

/// Sets Python's exception for one of the core's, and throws any other again.
void translate(std::exception_ptr thrown);

void bind_devices(py::module_& module);
void bind_arrays(py::module_& module);
void bind_views(py::module_& module);
void bind_operations(py::module_& module);
void bind_sorting(py::module_& module);
void bind_histograms(py::module_& module);
void bind_linalg(py::module_& module);
void bind_lent_lapack(py::module_& module);
void bind_sparse(py::module_& module);
void bind_fourier(py::module_& module);
void bind_dlpack(py::module_& module);
void bind_c_api(py::module_& module);

/// A caster for a type with no default constructor.
template <typename T>
struct LateCaster {
  std::optional<T> value;

  template <typename U>
  using cast_op_type = py::detail::movable_cast_op_type<U>;
  operator T&() { return value.value(); }
  operator T&&() && { return std::move(value.value()); }

  static py::handle cast(T source, py::return_value_policy /*policy*/, py::handle /*parent*/) {
    return python::to_python(std::move(source)).release();
  }
};

/// For a function that makes or converts arrays, as opposed to computing a result.
template <typename... Parameters>
auto giving_writable(Array (*function)(Parameters...)) {
  return [function](Parameters... arguments) { return Writable{function(arguments...)}; };
}

}  // namespace gpula::python

namespace pybind11::detail {

template <>
struct type_caster<gpula::Array> : gpula::python::LateCaster<gpula::Array> {
  static constexpr auto name = const_name("gpula.Array");
  bool load(handle object, bool /*convert*/) {
    value = gpula::python::array_or_upload(object);
    return true;
  }
};

template <>
struct type_caster<gpula::python::Writable> : gpula::python::LateCaster<gpula::python::Writable> {
  static constexpr auto name = const_name("gpula.Array");
};

template <>
struct type_caster<gpula::Scalar> : gpula::python::LateCaster<gpula::Scalar> {
  static constexpr auto name = const_name("complex");
  bool load(handle object, bool /*convert*/) {
    return (value = gpula::python::scalar_from(object)).has_value();
  }
};

template <>
struct type_caster<gpula::Operand> : gpula::python::LateCaster<gpula::Operand> {
  static constexpr auto name = const_name("gpula.Array | complex");
  bool load(handle object, bool /*convert*/) {
    if (auto array = gpula::python::array_from(object)) {
      value = std::move(*array);
    } else if (auto scalar = gpula::python::scalar_from(object)) {
      value = *scalar;
    } else {
      value = gpula::python::array_or_upload(object);
    }
    return true;
  }
};

template <>
struct type_caster<gpula::DType> : gpula::python::LateCaster<gpula::DType> {
  static constexpr auto name = const_name("numpy.dtype");
  bool load(handle object, bool /*convert*/) {
    if (object.is_none()) return false;
    value =
        gpula::python::dtype_from(dtype::from_args(reinterpret_borrow<pybind11::object>(object)));
    return true;
  }
};

/// In place of pybind11's own, which takes the GIL with guards that are not safe at exit.
template <typename Result, typename... Parameters>
struct type_caster<std::function<Result(Parameters...)>> {
  using Function = std::function<Result(Parameters...)>;
  PYBIND11_TYPE_CASTER(Function, const_name("Callable"));

  bool load(handle source, bool /*convert*/) {
    if (source.is_none()) return true;
    if (!isinstance<function>(source)) return false;
    const std::shared_ptr<PyObject> callable(source.inc_ref().ptr(), [](PyObject* held) {
      const gpula::python::HeldGil gil;
      Py_DECREF(held);
    });
    value = [callable](Parameters... arguments) -> Result {
      const gpula::python::HeldGil gil;
      const object result =
          gpula::python::call_python(callable.get(), pybind11::make_tuple(arguments...));
      if constexpr (!std::is_void_v<Result>) return result.cast<Result>();
    };
    return true;
  }

  static handle cast(const Function& source, return_value_policy /*policy*/, handle /*parent*/) {
    return source ? cpp_function(source, gpula::python::WithoutGil()).release() : none().release();
  }
};

}  // namespace pybind11::detail
