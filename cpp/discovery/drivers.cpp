#include "discovery/drivers.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "discovery/dispatch.hpp"
#include "os/installation.hpp"

namespace gpula {
namespace {

Loader open_loader() {
  Loader loader;
  loader.library = os::open_library(os::kLoaderLibrary);
  const void* entry = loader.library.symbol("clGetPlatformIDs");
  if (!entry) {
    if (loader.library.handle)
      loader.library = {nullptr, text(os::kLoaderLibrary, " is not a loader")};
    return loader;
  }
  loader.file = os::file_of(entry);
  // Asking a loader for its name would start every driver, so read which variables it knows.
  loader.is_ocl_icd = contains(os::read_file(loader.file).value_or(""), "OPENCL_VENDOR_PATH");
  const std::string prefix = loader.file.substr(0, loader.file.rfind("/lib/"));
  if (loader.is_ocl_icd && os::is_directory(prefix + "/conda-meta")) loader.conda_prefix = prefix;
  return loader;
}

std::vector<cl_platform_id> platforms_from(decltype(&clGetPlatformIDs) list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> handles(count);
  if (list(count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

Finding explain_load_failure(const Driver& driver, const std::string& error) {
  if (contains(error, "GLIBCXX_") || contains(error, "CXXABI_")) {
    return {"driver", Status::problem, "old-cxx-runtime",
            text(driver.label(), " needs a newer C++ runtime than this process holds (",
                 os::cxx_runtime(), "): ", error),
            text("start with ", os::kPreloadVariable, " set to the driver's own ",
                 os::kCxxRuntimeLibrary,
                 ", or install the driver from the same source as R or Python")};
  }
  return {"driver", Status::problem, "dependency-missing",
          text(driver.label(), " cannot be loaded: ", error),
          "install what it needs; " + os::how_to_find_dependencies(driver.file)};
}

bool is_among(const std::vector<cl_platform_id>& handles, cl_platform_id handle) {
  return std::count(handles.begin(), handles.end(), handle) > 0;
}

Finding not_a_driver(const Driver& driver, const char* fault) {
  return {"driver", Status::problem, "not-a-driver", text(driver.label(), ' ', fault),
          driver.source.empty() ? "reinstall it" : "correct " + driver.source};
}

void take_unlisted_platforms(Discovery& found, Driver& driver, const os::IcdFunctions& functions) {
  const bool in_loaders_place = !found.loader_in_use && driver.registered && !driver.entry_fault;
  if (!in_loaders_place && !driver.adoptable) return;
  for (cl_platform_id handle : driver.platforms) {
    if (is_among(found.listed, handle) || is_among(found.adopted, handle)) continue;
    if (!take_over_dispatch(functions, handle)) {
      driver.fault = not_a_driver(driver, "claims cl_khr_icd 2.0 but lacks its functions");
      continue;
    }
    (in_loaders_place ? found.listed : found.adopted).push_back(handle);
    driver.adopted = !in_loaders_place;
  }
}

void open_driver(Discovery& found, Driver& driver) {
  const os::Library library = os::open_library(driver.file);
  if (!library.handle) {
    driver.fault = explain_load_failure(driver, library.error);
    return;
  }
  const os::IcdFunctions functions =
      os::icd_functions([&](const char* name) { return library.symbol(name); });
  if (!functions.platform_ids) {
    driver.fault = not_a_driver(driver, "is not an OpenCL driver");
    return;
  }
  driver.platforms = platforms_from(functions.platform_ids);
  take_unlisted_platforms(found, driver, functions);
}

Discovery discover() {
  os::watch_for_fork();
  const os::SignalGuard signals;
  Discovery found;
  found.loader = open_loader();
  find_drivers(found);
  probe_drivers(found);

  // A loader opens all of its drivers or none.
  found.loader_in_use =
      found.loader.library.handle &&
      std::none_of(found.drivers.begin(), found.drivers.end(),
                   [](const Driver& driver) { return driver.registered && driver.dangerous; });
  if (found.loader_in_use) {
    route_through(found.loader.library);
    const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(
        found.loader.library.symbol("clGetPlatformIDs"));
    for (cl_platform_id handle : platforms_from(list)) {
      if (!is_among(found.listed, handle)) found.listed.push_back(handle);
    }
  }
  for (Driver& driver : found.drivers) {
    if (driver.file.empty() || driver.fault || !(driver.registered || driver.adoptable)) continue;
    open_driver(found, driver);
  }
  return found;
}

}  // namespace

std::string Driver::label() const {
  return source.empty() ? file : text(file, " (named by ", source, ")");
}

const Discovery& discovery() {
  static const Discovery& found = *new Discovery(discover());
  return found;
}

}  // namespace gpula
