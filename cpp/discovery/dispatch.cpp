#include "discovery/dispatch.hpp"

#include <list>

#include "discovery/stand_in.hpp"

namespace gpula {

namespace {

/// A platform of cl_khr_icd 2.0 that no loader has listed. A loader would look for its own table in
/// the objects' dispatch data, so calls must not go through one.
struct ManagedPlatform {
  const cl_icd_dispatch* tagged_table;
  cl_icd_dispatch functions;
};

struct Routes {
  cl_icd_dispatch loader{};
  std::list<ManagedPlatform> managed;
};

Routes& routes() {
  static auto& all = *new Routes;
  return all;
}

// The argument that says which driver a call is for.
template <typename Object, typename... Rest>
void* owning_object(Object* object, Rest... /*unused*/) {
  return object;
}
template <typename... Rest>
void* owning_object(const cl_context_properties* /*unused*/, cl_uint /*unused*/,
                    const cl_device_id* devices, Rest... /*unused*/) {
  return devices ? devices[0] : nullptr;
}
void* owning_object(cl_uint /*unused*/, const cl_event* events) {
  return events ? events[0] : nullptr;
}

// Another package's loader may replace the dispatch data, so it only tells the platforms of one
// driver apart, and is never followed.
const cl_icd_dispatch* managed_functions(const void* handle) {
  // Apple's handles need not be addresses, so none is read unless a platform is managed.
  if (is_idle_object(handle)) return &idle_driver();
  const cl_icd_dispatch* found = nullptr;
  for (const ManagedPlatform& platform : routes().managed) {
    if (!handle || os::icd_object(handle).dispatch != platform.tagged_table) continue;
    if (!found || os::icd_object(handle).dispatch_data == &platform.functions) {
      found = &platform.functions;
    }
  }
  return found;
}

template <auto member, typename Result, typename... Parameters>
Result dispatch_call(Parameters... arguments) {
  const void* handle = owning_object(arguments...);
  const cl_icd_dispatch* table = managed_functions(handle);
  if (!table) table = routes().loader.*member ? &routes().loader : os::icd_object(handle).dispatch;
  return (table->*member)(arguments...);
}

template <typename Function>
void assign_if_found(Function& function, void* address) {
  if (address) function = reinterpret_cast<Function>(address);
}

}  // namespace

const OpenCL& cl() {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define GPULA_DISPATCH(name) dispatch_call<&cl_icd_dispatch::name>,
  static constexpr OpenCL kFunctions{GPULA_OPENCL_FUNCTIONS(GPULA_DISPATCH)};
#undef GPULA_DISPATCH
  return kFunctions;
}

void route_through(const os::Library& loader) {
#define GPULA_TAKE(name) assign_if_found(routes().loader.name, loader.symbol(#name));
  GPULA_OPENCL_FUNCTIONS(GPULA_TAKE)
#undef GPULA_TAKE
}

bool take_over_dispatch(const os::IcdFunctions& driver, cl_platform_id platform) {
  if (!os::has_icd2_tag(platform)) return true;
  if (!driver.function_address || !driver.set_dispatch_data) return false;
  const cl_icd_dispatch* tagged = os::icd_object(platform).dispatch;
  cl_icd_dispatch& functions =
      routes().managed.emplace_back(ManagedPlatform{tagged, *tagged}).functions;
#define GPULA_FETCH(name) assign_if_found(functions.name, driver.function_address(platform, #name));
  GPULA_OPENCL_FUNCTIONS(GPULA_FETCH)
#undef GPULA_FETCH
  // Loaders keep a table there too, so a library that is handed our objects can call through one.
  return os::icd_object(platform).dispatch_data ||
         driver.set_dispatch_data(platform, &functions) == CL_SUCCESS;
}

}  // namespace gpula
