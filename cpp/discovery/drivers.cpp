#include "discovery/drivers.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpula {
namespace {

Loader open_loader() {
  Loader loader;
  loader.library = os::open_library("libOpenCL.so.1");
  const void* entry = loader.library.symbol("clGetPlatformIDs");
  if (!entry) {
    if (loader.library.handle) loader.library = {nullptr, "libOpenCL.so.1 is not a loader"};
    return loader;
  }
  loader.file = os::file_of(entry);
  // Asking a loader for its name would start every driver, so read which variables it knows.
  loader.is_ocl_icd = contains(os::read_file(loader.file).value_or(""), "OPENCL_VENDOR_PATH");
  const std::string prefix = loader.file.substr(0, loader.file.rfind("/lib/"));
  if (loader.is_ocl_icd && os::is_directory(prefix + "/conda-meta")) loader.conda_prefix = prefix;
  return loader;
}

std::vector<cl_platform_id> platforms_from(void* entry) {
  const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(entry);
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> handles(count);
  if (list(count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

Finding explain_load_failure(const Driver& driver, const std::string& error) {
  if (contains(error, "GLIBCXX_") || contains(error, "CXXABI_")) {
    return {"driver", Status::problem, "old-cxx-runtime",
            text(driver.name, " needs a newer C++ runtime than this process holds (",
                 os::cxx_runtime(), "): ", error),
            "start with LD_PRELOAD set to the driver's own libstdc++.so.6, or install the driver "
            "from the same source as R or Python"};
  }
  return {"driver", Status::problem, "dependency-missing",
          text(driver.name, " cannot be loaded: ", error),
          "install what it needs; ldd " + driver.file + " lists it"};
}

void open_driver(Driver& driver) {
  const os::Library library = os::open_library(driver.file);
  if (!library.handle) {
    driver.fault = explain_load_failure(driver, library.error);
    return;
  }
  const auto lookup =
      reinterpret_cast<void* (*)(const char*)>(library.symbol("clGetExtensionFunctionAddress"));
  void* entry = lookup ? lookup("clIcdGetPlatformIDsKHR") : nullptr;
  if (!entry) entry = library.symbol("clIcdGetPlatformIDsKHR");
  if (entry) {
    driver.platforms = platforms_from(entry);
  } else {
    driver.fault = {"driver", Status::problem, "not-a-driver",
                    driver.file + " is not an OpenCL driver", "correct " + driver.source};
  }
}

bool append_new(std::vector<cl_platform_id>& handles, cl_platform_id handle) {
  const bool is_new = std::count(handles.begin(), handles.end(), handle) == 0;
  if (is_new) handles.push_back(handle);
  return is_new;
}

void take_unlisted_platforms(Discovery& found, Driver& driver) {
  const bool in_loaders_place = !found.loader_in_use && driver.registered && !driver.entry_fault;
  for (cl_platform_id handle : driver.platforms) {
    if (std::count(found.listed.begin(), found.listed.end(), handle) > 0) continue;
    if (in_loaders_place) {
      append_new(found.listed, handle);
    } else if (driver.adoptable) {
      driver.adopted |= append_new(found.adopted, handle);
    }
  }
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
    for (cl_platform_id handle : platforms_from(found.loader.library.symbol("clGetPlatformIDs"))) {
      append_new(found.listed, handle);
    }
  }
  for (Driver& driver : found.drivers) {
    if (driver.file.empty() || driver.fault || !(driver.registered || driver.adoptable)) continue;
    open_driver(driver);
    take_unlisted_platforms(found, driver);
  }
  return found;
}

}  // namespace

const Discovery& discovery() {
  static const Discovery& found = *new Discovery(discover());
  return found;
}

}  // namespace gpula
