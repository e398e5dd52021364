#include "casters.hpp"
#include "gpula/creation.hpp"
#include "gpula/stored.hpp"
#include "handle.hpp"

namespace gpula::python {
namespace {

using namespace py::literals;

Order order_of(const py::array& host) {
  return (host.flags() & py::array::c_style) != 0 ? Order::row_major : Order::column_major;
}

py::array host_array(DType dtype, const Shape& shape, Order order) {
  return py::module_::import("numpy").attr("empty")(shape, dtype,
                                                    order == Order::row_major ? "C" : "F");
}

// `host` is contiguous, aligned and in this machine's byte order.
Array upload_numpy(const py::array& host, const Device& device, DType stored) {
  const Shape shape(host.shape(), host.shape() + host.ndim());
  const DType dtype = dtype_from(host.dtype());
  const ReleasedGil released;
  return upload(host.data(), shape, dtype, order_of(host), device, stored);
}

py::array download_numpy(const Array& array) {
  const Order order = array.nearest_order();
  py::array host = host_array(array.dtype(), array.shape(), order);
  {
    const ReleasedGil released;
    download(array, host.mutable_data(), order);
  }
  return host;
}

py::bytes stored_bytes(const Array& array) {
  py::bytes bytes(nullptr, stored_size(array));
  {
    const ReleasedGil released;
    store(array, PyBytes_AS_STRING(bytes.ptr()));
  }
  return bytes;
}

py::array open_stored_bytes(const py::bytes& bytes) {
  const StoredArray stored = open_stored(std::string_view(bytes));
  py::array host = host_array(stored.dtype, stored.shape, stored.order);
  std::memcpy(host.mutable_data(), stored.data, host.nbytes());
  return host;
}

void bind_storage(py::module_& module) {
  module.def("shares_storage",
             [](const Array& a, const Array& b) { return a.storage() == b.storage(); });
  module.def(
      "native_buffer",
      [](const Array& array) { return reinterpret_cast<std::uintptr_t>(native_buffer(array)); },
      WithoutGil());
}

void bind_transfers(py::module_& module) {
  module.def("upload", giving_writable(&upload_numpy));
  module.def("download", &download_numpy);
  module.def("store", &stored_bytes);
  module.def("open_stored", &open_stored_bytes);
  module.def("item", &item, WithoutGil());
  module.def("to_device", giving_writable(&to_device), WithoutGil());
  module.def("synchronize", py::overload_cast<const std::vector<Array>&>(&synchronize),
             WithoutGil());
  module.def("synchronize_all", py::overload_cast<>(&synchronize), WithoutGil());
}

void bind_creation(py::module_& module) {
  module.def("checked_dtype", [](DType dtype) { return dtype; });
  module.def("default_dtype", &default_dtype, WithoutGil());
  module.def("empty", giving_writable(&empty), WithoutGil());
  module.def("arange", &arange, WithoutGil());
  module.def("linspace", &linspace, WithoutGil());
  module.def("eye", &eye, WithoutGil());
  module.def("lower_triangle", &lower_triangle, WithoutGil());
  module.def("upper_triangle", &upper_triangle, WithoutGil());
  module.def("concatenate", &concatenate, "arrays"_a, "axis"_a, "dialect"_a = Dialect::numpy,
             WithoutGil());
  module.def("tile", giving_writable(&tile), WithoutGil());
  module.def("roll", &roll, WithoutGil());
}

}  // namespace

void bind_arrays(py::module_& module) {
  py::enum_<Order>(module, "Order").value("C", Order::row_major).value("F", Order::column_major);
  py::enum_<Dialect>(module, "Dialect").value("numpy", Dialect::numpy);
  bind_handle(module);
  bind_storage(module);
  bind_transfers(module);
  bind_creation(module);
  bind_views(module);
}

}  // namespace gpula::python
