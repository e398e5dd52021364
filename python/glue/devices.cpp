#include "gpula/devices.hpp"

#include "casters.hpp"
#include "gpula/benchmark.hpp"
#include "gpula/doctor.hpp"
#include "gpula/linalg.hpp"
#include "gpula/resources.hpp"
#include "gpula/warm_up.hpp"

namespace gpula::python {
namespace {

// Devices and platforms live as long as the process.
constexpr auto kBorrowed = py::return_value_policy::reference;

void bind_descriptions(py::module_& module) {
  py::enum_<DeviceType>(module, "DeviceType")
      .value("gpu", DeviceType::gpu)
      .value("cpu", DeviceType::cpu);

  py::class_<Device>(module, "Device", "One OpenCL device. `id` does not depend on platform order.")
      .def_readonly("id", &Device::id)
      .def_readonly("name", &Device::name)
      .def_readonly("vendor", &Device::vendor)
      .def_readonly("version", &Device::version)
      .def_readonly("driver_version", &Device::driver_version)
      .def_property_readonly("type", [](const Device& device) { return name_of(device.type); })
      .def_readonly("platform", &Device::platform)
      .def_property_readonly("available", &Device::available)
      .def_readonly("problem", &Device::problem)
      .def_readonly("has_double", &Device::has_double)
      .def_readonly("compute_units", &Device::compute_units)
      .def_readonly("clock_mhz", &Device::clock_mhz)
      .def_readonly("memory_bytes", &Device::memory_bytes)
      .def_readonly("max_buffer_bytes", &Device::max_buffer_bytes)
      .def_readonly("local_memory_bytes", &Device::local_memory_bytes)
      .def_readonly("max_group_size", &Device::max_group_size)
      .def_readonly("max_item_sizes", &Device::max_item_sizes)
      .def_readonly("max_argument_bytes", &Device::max_argument_bytes)
      .def_readonly("has_slow_double", &Device::has_slow_double)
      .def_readonly("float_lanes", &Device::float_lanes)
      .def_readonly("pci_address", &Device::pci_address)
      .def_readonly("profile", &Device::profile)
      .def_readonly("extensions", &Device::extensions)
      .def(
          "__eq__", [](const Device& a, const Device& b) { return &a == &b; }, py::is_operator())
      .def("__hash__", [](const Device& device) { return py::hash(py::str(device.id)); })
      .def("__str__", [](const Device& device) { return device.id; })
      .def("__repr__",
           [](const Device& device) { return "<Device " + device.id + ": " + device.name + ">"; })
      .def("__reduce__", [](const Device& device) {
        return py::make_tuple(py::module_::import("gpula").attr("find_device"),
                              py::make_tuple(device.id));
      });

  py::class_<Platform>(module, "Platform", "One OpenCL driver and its devices.")
      .def_readonly("index", &Platform::index)
      .def_readonly("name", &Platform::name)
      .def_readonly("vendor", &Platform::vendor)
      .def_readonly("version", &Platform::version)
      .def_readonly("extensions", &Platform::extensions)
      .def_readonly("devices", &Platform::devices, kBorrowed)
      .def_readonly("adopted", &Platform::adopted)
      .def_readonly("problem", &Platform::problem)
      .def(
          "__eq__", [](const Platform& a, const Platform& b) { return &a == &b; },
          py::is_operator())
      .def("__hash__", [](const Platform& platform) { return platform.index; })
      .def("__repr__", [](const Platform& platform) {
        return "<Platform " + std::to_string(platform.index) + ": " + platform.name + ">";
      });
}

void bind_selection(py::module_& module) {
  module.def("platforms", &platforms, kBorrowed, WithoutGil());
  module.def("devices", &devices, kBorrowed, WithoutGil());
  module.def("count_devices", &count_devices, WithoutGil());
  module.def("find_device", &find_device, kBorrowed, WithoutGil());
  module.def("find_platform", &find_platform, kBorrowed, WithoutGil());
  module.def("platform_at", &platform_at, kBorrowed, WithoutGil());
  module.def("best_device", &best_device, kBorrowed, WithoutGil());
  module.def("cluster_devices", &cluster_devices, kBorrowed, WithoutGil());
  module.def("current_device", &current_device, kBorrowed, WithoutGil());
  module.def("current_platform", &current_platform, kBorrowed, WithoutGil());
  module.def("current_device_reason", &current_device_reason, WithoutGil());
  module.def("set_device", &set_device, WithoutGil());
  module.def("set_platform", &set_platform, WithoutGil());
  module.def("override_device", &override_device, kBorrowed, WithoutGil());
}

void bind_resources(py::module_& module) {
  py::class_<Counters>(module, "Counters")
      .def_readonly("bytes_in_use", &Counters::bytes_in_use)
      .def_readonly("bytes_cached", &Counters::bytes_cached)
      .def_readonly("bytes_peak", &Counters::bytes_peak)
      .def_readonly("bytes_uploaded", &Counters::bytes_uploaded)
      .def_readonly("bytes_downloaded", &Counters::bytes_downloaded)
      .def_readonly("kernels_launched", &Counters::kernels_launched)
      .def_readonly("kernels_compiled", &Counters::kernels_compiled);
  module.def("counters", &counters, WithoutGil());
  module.def("memory_limit", &memory_limit, WithoutGil());
  module.def("set_memory_limit", &set_memory_limit, WithoutGil());
  module.def("release_cached_memory", &release_cached_memory, WithoutGil());
  module.def(
      "native_context",
      [](const Device& device) { return reinterpret_cast<std::uintptr_t>(native_context(device)); },
      WithoutGil());
  module.def(
      "native_queue",
      [](const Device& device) { return reinterpret_cast<std::uintptr_t>(native_queue(device)); },
      WithoutGil());

  py::class_<TuningResult>(module, "TuningResult")
      .def_readonly("dtype", &TuningResult::dtype)
      .def_readonly("kernel", &TuningResult::kernel)
      .def_readonly("candidates_tried", &TuningResult::candidates_tried)
      .def_readonly("gflops_before", &TuningResult::gflops_before)
      .def_readonly("gflops_after", &TuningResult::gflops_after);
  module.def(
      "benchmark",
      [](const Device& device, double seconds) {
        const Benchmark result = benchmark(device, seconds);
        return std::pair(result.report, result.passed);
      },
      WithoutGil());
  module.def("warm_up", &warm_up, WithoutGil());
  warm_up_when_opened();
  module.def("tune", &tune, WithoutGil());
  module.def("product_tier", &product_tier, WithoutGil());
}

void bind_doctor(py::module_& module) {
  py::class_<Finding>(module, "Finding")
      .def_readonly("step", &Finding::step)
      .def_property_readonly("status",
                             [](const Finding& finding) { return name_of(finding.status); })
      .def_readonly("cause", &Finding::cause)
      .def_readonly("message", &Finding::message)
      .def_readonly("remedy", &Finding::remedy);
  py::class_<Diagnosis>(module, "Diagnosis")
      .def_readonly("findings", &Diagnosis::findings)
      .def_readonly("unusable_gpus", &Diagnosis::unusable_gpus)
      .def_readonly("working_devices", &Diagnosis::working_devices)
      .def_readonly("summary", &Diagnosis::summary)
      .def_property_readonly("checklist", &Diagnosis::checklist);
  module.def("diagnose", &diagnose, WithoutGil());
}

}  // namespace

void bind_devices(py::module_& module) {
  bind_descriptions(module);
  bind_selection(module);
  bind_resources(module);
  bind_doctor(module);
}

}  // namespace gpula::python
