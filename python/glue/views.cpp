#include "gpula/views.hpp"

#include <algorithm>

#include "casters.hpp"
#include "gpula/strided_views.hpp"

namespace gpula::python {
namespace {

// A scalar is copied first, so that no write through the view can change it.
template <typename Result, typename... Parameters>
auto viewing(Result (*function)(const Array&, Parameters...)) {
  return [function](py::handle parent, Parameters... arguments) -> py::object {
    const Array array = array_or_upload(parent);
    const bool is_scalar = is_device_scalar(parent);
    std::optional<Array> view;
    {
      const ReleasedGil released;
      view = function(is_scalar ? copy(array) : array, arguments...);
    }
    return view ? view_to_python(std::move(*view), parent) : py::none();
  };
}

// `x[key]` if the key holds only integers in bounds, slices and None. The rest is _indexing.py's.
py::object plain_view(py::handle parent, py::handle key) {
  if (is_device_scalar(parent)) return py::none();
  const Array array = array_or_upload(parent);
  const bool is_tuple = PyTuple_CheckExact(key.ptr());
  Shape shape;
  Strides strides;
  std::int64_t offset = array.offset();
  int axis = 0;
  for (Py_ssize_t i = 0; i < (is_tuple ? PyTuple_GET_SIZE(key.ptr()) : 1); ++i) {
    PyObject* item = is_tuple ? PyTuple_GET_ITEM(key.ptr(), i) : key.ptr();
    Py_ssize_t start = 0;
    if (item == Py_None) {
      shape.push_back(1);
      strides.push_back(0);
      continue;
    }
    if (axis == array.rank()) return py::none();
    const std::int64_t extent = array.extent(axis);
    if (PyLong_CheckExact(item)) {
      start = PyNumber_AsSsize_t(item, nullptr);
      if (start < -extent || start >= extent) return py::none();
      if (start < 0) start += extent;
    } else if (PySlice_Check(item)) {
      Py_ssize_t stop = 0;
      Py_ssize_t step = 0;
      if (PySlice_Unpack(item, &start, &stop, &step) < 0) throw py::error_already_set();
      shape.push_back(PySlice_AdjustIndices(extent, &start, &stop, step));
      strides.push_back(array.stride(axis) * (shape.back() > 1 ? step : 1));
    } else {
      return py::none();
    }
    offset += start * array.stride(axis++);
  }
  shape.insert(shape.end(), array.shape().begin() + axis, array.shape().end());
  strides.insert(strides.end(), array.strides().begin() + axis, array.strides().end());
  if (shape.size() > kMaxRank || std::count(shape.begin(), shape.end(), 0) > 0) return py::none();
  return view_to_python(
      {array.storage(), array.dtype(), std::move(shape), std::move(strides), offset}, parent);
}

}  // namespace

void bind_views(py::module_& module) {
  module.def("plain_view", &plain_view);
  module.def("slice", viewing(&slice));
  module.def("select", viewing(&gpula::select));
  module.def("permute_axes", viewing(&permute_axes));
  module.def("transpose", viewing(&transpose));
  module.def("swap_axes", viewing(&swap_axes));
  module.def("move_axis", viewing(&move_axis));
  module.def("flip", viewing(&flip));
  module.def("expand_axis", viewing(&expand_axis));
  module.def("diagonal", viewing(&diagonal));
  module.def("broadcast_shapes", &broadcast_shapes);
  module.def("broadcast_to", viewing(&broadcast_to));
  module.def("reshape_view", viewing(&reshape_view));
  module.def("complex_part", viewing(&complex_part));
  module.def("reshape", viewing(&reshape));
  module.def("contiguous", viewing(&contiguous));
  module.def("reinterpret", viewing(&reinterpret_bytes));
  module.def("as_strided", viewing(&as_strided));
}

}  // namespace gpula::python
