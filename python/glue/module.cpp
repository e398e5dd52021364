#include "casters.hpp"
#include "gpula/host.hpp"

namespace gpula::python {
namespace {

py::handle device_error;

template <typename... Arguments>
void call_hook(const char* module, const char* function, const Arguments&... arguments) {
  const HeldGil gil;
  call_python(py::module_::import(module).attr(function), py::make_tuple(arguments...));
}

Host python_host() {
  Host host;
  host.warn = [](const std::string& message) { call_hook("gpula._host", "warn", message); };
  host.collect_garbage = [](bool full) { call_hook("gc", "collect", full ? 2 : 0); };
  host.interrupt_requested = [] {
    // Python handles signals on its main thread alone. The others stop when it exits.
    if (!is_main_thread()) return is_abandoned_thread();
    const HeldGil gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    return false;
  };
  host.progress = [](const std::string& task, double fraction) {
    call_hook("gpula._host", "show_progress", task, fraction);
  };
  return host;
}

}  // namespace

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

}  // namespace gpula::python

// The glue's own state is set here and never changed, and the core is thread-safe.
PYBIND11_MODULE(_core, module, py::mod_gil_not_used()) {
  using namespace gpula::python;
  watch_threads();
  gpula::set_host(python_host());
  device_error = PyErr_NewExceptionWithDoc("gpula.DeviceError",
                                           "No usable device, or a fault that a driver reported.",
                                           PyExc_RuntimeError, nullptr);
  module.attr("DeviceError") = device_error;
  py::register_local_exception_translator(translate);
  module.attr("version") = gpula::version();
  module.def("set_array_class", &set_array_class);
  module.def("set_scalar_class", &set_scalar_class);
  bind_devices(module);
  bind_arrays(module);
  bind_operations(module);
  bind_sorting(module);
  bind_histograms(module);
  bind_linalg(module);
  bind_sparse(module);
  bind_fourier(module);
  bind_dlpack(module);
  bind_c_api(module);
}
