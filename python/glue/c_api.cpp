// The table of inst/include/gpula.h.

#include "casters.hpp"
#include "gpula/loans.hpp"

// After Python's header.
#include "../../inst/include/gpula.h"

namespace gpula::python {
namespace {

template <typename Work>
auto or_null(const Work& work) -> decltype(work()) {
  try {
    try {
      return work();
    } catch (const Error&) {
      translate(std::current_exception());
    }
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    py::set_error(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

const gpula_view* borrow_array(void* address, int access, int type, int layout) {
  return or_null([&] {
    const py::handle object = address ? static_cast<PyObject*>(address) : Py_None;
    const std::optional<Array> array = array_from(object);
    if (!array) {
      throw TypeError(std::string("this function takes a gpula array, not ") +
                      Py_TYPE(object.ptr())->tp_name + ". Use gpula.asarray.");
    }
    if (access == GPULA_IN_PLACE) call_python(object.attr("_before_write"), py::tuple());
    const ReleasedGil released;
    return loans::borrow(*array, access, type, layout);
  });
}

const gpula_view* create_array(int rank, const std::int64_t* shape, int type, int layout,
                               const gpula_view* like) {
  return or_null([&] {
    const ReleasedGil released;
    return loans::create(rank, shape, type, layout, like);
  });
}

void* finish_array(const gpula_view* view) {
  return or_null(
      [&]() -> void* { return to_python(Writable{loans::finish(view)}).release().ptr(); });
}

}  // namespace

void bind_c_api(py::module_& module) {
  static constexpr gpula_api kTable{GPULA_API_VERSION,     borrow_array,   create_array,
                                    finish_array,          loans::release, [] {},
                                    loans::opencl_function};
  module.attr("c_api") = py::capsule(&kTable, "gpula._core.c_api");
}

}  // namespace gpula::python
