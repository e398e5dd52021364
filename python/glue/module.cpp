#include "casters.hpp"
#include "gpula/host.hpp"

namespace gpula::python {
namespace {

py::handle device_error;

py::module_ host_module() { return py::module_::import("gpula._host"); }

Host python_host() {
  Host host;
  host.warn = [](const std::string& message) {
    const py::gil_scoped_acquire gil;
    host_module().attr("warn")(message);
  };
  host.collect_garbage = [](bool full) {
    const py::gil_scoped_acquire gil;
    py::module_::import("gc").attr("collect")(full ? 2 : 0);
  };
  host.interrupt_requested = [] {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    return false;
  };
  host.progress = [](const std::string& task, double fraction) {
    const py::gil_scoped_acquire gil;
    host_module().attr("show_progress")(task, fraction);
  };
  return host;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const AxisError& error) {
    py::set_error(py::module_::import("numpy.exceptions").attr("AxisError"), error.what());
  } catch (const LinAlgError& error) {
    py::set_error(py::module_::import("numpy.linalg").attr("LinAlgError"), error.what());
  } catch (const ValueError& error) {
    py::set_error(PyExc_ValueError, error.what());
  } catch (const TypeError& error) {
    py::set_error(PyExc_TypeError, error.what());
  } catch (const IndexError& error) {
    py::set_error(PyExc_IndexError, error.what());
  } catch (const OverflowError& error) {
    py::set_error(PyExc_OverflowError, error.what());
  } catch (const MemoryError& error) {
    py::set_error(PyExc_MemoryError, error.what());
  } catch (const DeviceError& error) {
    py::set_error(device_error, error.what());
  }
}

}  // namespace
}  // namespace gpula::python

PYBIND11_MODULE(_core, module) {
  using namespace gpula::python;
  gpula::set_host(python_host());
  device_error = PyErr_NewExceptionWithDoc("gpula.DeviceError",
                                           "No usable device, or a fault that a driver reported.",
                                           PyExc_RuntimeError, nullptr);
  module.attr("DeviceError") = device_error;
  py::register_local_exception_translator(translate);
  module.attr("version") = gpula::version();
  module.def("set_array_class", &set_array_class);
  bind_devices(module);
  bind_arrays(module);
  bind_operations(module);
  bind_linalg(module);
  bind_sparse(module);
  bind_dlpack(module);
}
