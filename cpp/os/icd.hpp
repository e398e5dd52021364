#pragma once

#include <CL/cl_icd.h>

#include <cstdint>

/// How a driver is reached with no loader, as cl_khr_icd lays down. gpula-probe shares this with
/// the core, so it uses nothing from the C++ runtime.
namespace gpula::os {

/// The start of every OpenCL object.
struct IcdObject {
  const cl_icd_dispatch* dispatch;
  /// Present from version 2.0 of the extension.
  void* dispatch_data;
};

inline const IcdObject& icd_object(const void* handle) {
  return *static_cast<const IcdObject*>(handle);
}

/// A driver of version 2.0 may leave its table empty, and hand out its functions by name instead.
inline bool has_icd2_tag(const void* handle) {
  constexpr std::uint64_t kTag = sizeof(void*) == 8 ? 0x4F50454E434C3331 : 0x434C3331;
  return reinterpret_cast<std::uintptr_t>(icd_object(handle).dispatch->clGetPlatformIDs) == kTag;
}

/// The functions that a driver offers to loaders. Any may be null.
struct IcdFunctions {
  cl_int (*platform_ids)(cl_uint room, cl_platform_id* platforms, cl_uint* count);
  void* (*function_address)(cl_platform_id platform, const char* name);
  cl_int (*set_dispatch_data)(cl_platform_id platform, void* data);
};

/// `symbol` looks a name up among the library's exports.
template <typename Symbol>
IcdFunctions icd_functions(Symbol symbol) {
  const auto extension =
      reinterpret_cast<void* (*)(const char*)>(symbol("clGetExtensionFunctionAddress"));
  const auto find = [&](const char* name) {
    void* address = extension ? extension(name) : nullptr;
    return address ? address : symbol(name);
  };
  return {reinterpret_cast<decltype(IcdFunctions::platform_ids)>(find("clIcdGetPlatformIDsKHR")),
          reinterpret_cast<decltype(IcdFunctions::function_address)>(
              find("clIcdGetFunctionAddressForPlatformKHR")),
          reinterpret_cast<decltype(IcdFunctions::set_dispatch_data)>(
              find("clIcdSetPlatformDispatchDataKHR"))};
}

}  // namespace gpula::os
