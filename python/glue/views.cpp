#include "gpula/views.hpp"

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

}  // namespace

void bind_views(py::module_& module) {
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
