#include "binding.h"
#include "gpula/benchmark.hpp"
#include "gpula/doctor.hpp"
#include "gpula/linalg.hpp"
#include "gpula/resources.hpp"
#include "gpula/warm_up.hpp"

namespace gpula::r {
namespace {

using Rcpp::_;
using Rcpp::List;

double real(std::int64_t number) { return static_cast<double>(number); }

template <typename Items, typename Describe>
List described_list(const Items& items, Describe describe) {
  List list;
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

List describe_device(const Device* device) {
  List description = List::create(
      _["id"] = device->id, _["name"] = device->name, _["type"] = name_of(device->type),
      _["platform"] = device->platform + 1, _["vendor"] = device->vendor,
      _["version"] = device->version, _["driver_version"] = device->driver_version,
      _["has_double"] = device->has_double, _["memory_bytes"] = real(device->memory_bytes),
      _["available"] = device->available(), _["problem"] = device->problem,
      _["compute_units"] = real(device->compute_units), _["clock_mhz"] = real(device->clock_mhz),
      _["max_buffer_bytes"] = real(device->max_buffer_bytes),
      _["local_memory_bytes"] = real(device->local_memory_bytes),
      _["max_group_size"] = real(device->max_group_size),
      _["max_item_sizes"] =
          Rcpp::NumericVector(device->max_item_sizes.begin(), device->max_item_sizes.end()),
      _["extensions"] = device->extensions);
  // List::create takes at most 20 elements.
  description.push_back(device->profile, "profile");
  description.push_back(real(device->max_argument_bytes), "max_argument_bytes");
  description.push_back(device->has_slow_double, "has_slow_double");
  return description;
}

List describe_platform(const Platform& platform) {
  return List::create(_["index"] = platform.index + 1, _["name"] = platform.name,
                      _["vendor"] = platform.vendor, _["version"] = platform.version,
                      _["devices"] = static_cast<int>(platform.devices.size()),
                      _["adopted"] = platform.adopted, _["problem"] = platform.problem,
                      _["extensions"] = platform.extensions);
}

List describe_finding(const Finding& finding) {
  return List::create(_["step"] = finding.step, _["status"] = name_of(finding.status),
                      _["cause"] = finding.cause, _["message"] = finding.message,
                      _["remedy"] = finding.remedy);
}

// A selector or a number.
const Platform& platform_of(SEXP platform) {
  if (Rf_isString(platform)) return find_platform(Rcpp::as<std::string>(platform));
  return platform_at(from_r(platform, Tag<std::int64_t>{}), 1);
}

DeviceType type_named(const std::string& name) {
  return name == "gpu" ? DeviceType::gpu : DeviceType::cpu;
}

}  // namespace

void define_devices(Routines& routines) {
  routines.define("platforms", [] { return described_list(platforms(), describe_platform); });
  routines.define("devices", [] { return described_list(devices(), describe_device); });
  routines.define("platform", [](SEXP platform) {
    return describe_platform(Rf_isNull(platform) ? current_platform() : platform_of(platform));
  });
  routines.define("device", [](const Device* device) { return describe_device(device); });
  routines.define("count_devices", [](const std::string& type, SEXP platform) {
    return count_devices(type_named(type), Rf_isNull(platform) ? nullptr : &platform_of(platform));
  });
  routines.define("best_device", [](const std::string& type) {
    return describe_device(&best_device(type_named(type)));
  });
  routines.define("cluster_devices",
                  [] { return described_list(cluster_devices(), describe_device); });
  routines.define("current_device_reason", [] { return current_device_reason(); });
  routines.define("set_device", [](const Device* device) { set_device(*device); });
  routines.define("set_platform", [](SEXP platform) { set_platform(platform_of(platform)); });
  routines.define("override_device", [](const std::optional<const Device*>& device) {
    const Device* earlier = override_device(device.value_or(nullptr));
    return earlier ? Rcpp::wrap(earlier->id) : R_NilValue;
  });

  routines.define("diagnose", [] {
    const Diagnosis diagnosis = diagnose();
    return List::create(
        _["findings"] = described_list(diagnosis.findings, describe_finding),
        _["unusable_gpus"] = described_list(diagnosis.unusable_gpus, describe_finding),
        _["working_devices"] = diagnosis.working_devices, _["summary"] = diagnosis.summary,
        _["checklist"] = diagnosis.checklist());
  });

  routines.define("counters", [](const Device* device) {
    const Counters now = counters(*device);
    return List::create(
        _["bytes_in_use"] = real(now.bytes_in_use), _["bytes_cached"] = real(now.bytes_cached),
        _["bytes_peak"] = real(now.bytes_peak), _["bytes_uploaded"] = real(now.bytes_uploaded),
        _["bytes_downloaded"] = real(now.bytes_downloaded),
        _["kernels_launched"] = real(now.kernels_launched),
        _["kernels_compiled"] = real(now.kernels_compiled));
  });
  routines.define("memory_limit", [](const Device* device) { return real(memory_limit(*device)); });
  routines.define("set_memory_limit", [](const Device* device, std::int64_t bytes) {
    set_memory_limit(*device, bytes);
  });
  routines.define("release_cached_memory",
                  [](const Device* device) { release_cached_memory(*device); });
  routines.define("synchronize", [](const std::vector<Array>& arrays) {
    arrays.empty() ? synchronize() : synchronize(arrays);
  });

  routines.define("product_tier",
                  [](const Device* device, DType dtype) { return product_tier(*device, dtype); });
  routines.define("benchmark", [](const Device* device, double seconds) {
    const Benchmark result = benchmark(*device, seconds);
    return List::create(_["report"] = result.report, _["passed"] = result.passed);
  });
  routines.define("warm_up", [](const Device* device, const Rcpp::List& types) {
    std::vector<DType> dtypes;
    for (SEXP type : types) dtypes.push_back(from_r(type, Tag<DType>{}));
    return static_cast<double>(warm_up(*device, dtypes));
  });
  warm_up_when_opened();
  routines.define("tune", [](const Device* device, double seconds) {
    return described_list(tune(*device, seconds), [](const TuningResult& result) {
      return List::create(
          _["type"] = name_in(Dialect::r, result.dtype), _["kernel"] = result.kernel,
          _["candidates_tried"] = result.candidates_tried,
          _["gflops_before"] = result.gflops_before, _["gflops_after"] = result.gflops_after);
    });
  });
}

}  // namespace gpula::r
