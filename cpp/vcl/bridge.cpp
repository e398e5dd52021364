#include <cstring>
#include <map>

#include "array/access.hpp"
#include "base/text.hpp"
#include "discovery/stand_in.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "os/os.hpp"
#include "vcl/product.hpp"
#include "vcl/quiet_viennacl.hpp"

namespace gpula {

cl_int vcl_detail::list_platforms(cl_uint room, cl_platform_id* handles, cl_uint* count) {
  for (cl_uint i = 0; i < room && i < platforms().size(); ++i) {
    handles[i] = static_cast<cl_platform_id>(platforms()[i].handle);
  }
  if (count) *count = platforms().size();
  return CL_SUCCESS;
}

cl_int vcl_detail::device_info(cl_device_id device, cl_device_info key, std::size_t room,
                               void* value, std::size_t* size) {
  if (key != CL_DEVICE_EXTENSIONS) return cl().clGetDeviceInfo(device, key, room, value, size);
  const char* extensions = "";
  for (const Device* known : devices()) {
    if (known->handle == device && known->has_double) extensions = "cl_khr_fp64";
  }
  if (size) *size = std::strlen(extensions) + 1;
  if (value) std::strncpy(static_cast<char*>(value), extensions, room);
  return CL_SUCCESS;
}

void vcl_detail::require_viewable(const Array& array, int rank, DType dtype) {
  if (array.rank() != rank || array.dtype() != dtype) {
    throw TypeError(text("ViennaCL was asked to view a ", name_of(array.dtype()),
                         " array of shape ", describe(array.shape()), " as ", name_of(dtype),
                         " of rank ", rank));
  }
  std::int64_t last = array.offset();
  for (int axis = 0; axis < rank; ++axis) {
    if (array.stride(axis) < 0) throw ValueError("ViennaCL cannot view a reversed array. Copy it.");
    last += (array.extent(axis) - 1) * array.stride(axis);
  }
  if (array.size() == 0 || last > std::numeric_limits<cl_uint>::max()) {
    throw ValueError(
        text("ViennaCL addresses 1 to 2^32 elements, so it cannot view an array of shape ",
             describe(array.shape())));
  }
}

std::unique_lock<std::recursive_mutex> lock_viennacl() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

viennacl::context viennacl_context(const Device& device) {
  if (is_stand_in(device)) throw DeviceError("ViennaCL cannot be rehearsed");
  // ViennaCL keys its tables by a context's address, so each is wrapped once and never freed.
  static auto& wrapped = *new std::map<const Device*, viennacl::ocl::context>;
  Context& context = context_of(device);
  const auto lock = lock_viennacl();
  const auto [entry, is_new] = wrapped.try_emplace(&device);
  if (is_new) {
    entry->second.cache_path("");
    entry->second.build_options("-w");
    entry->second.add_device(context.device_handle());
    entry->second.init(context.handle());
    entry->second.add_queue(context.device_handle(), context.main_queue().handle());
  }
  return {entry->second};
}

namespace {

template <typename T>
void viennacl_multiply(const Array& a, const Array& b, const Array& c) {
  const std::array<std::shared_ptr<const Buffer>, 3> buffers{readable(a), readable(b), readable(c)};
  const auto lock = lock_viennacl();
  const os::SignalGuard signals;
  try {
    const auto left = vcl_detail::wrap_matrix<T>(a, buffers[0]->handle(), a.nearest_order());
    const auto right = vcl_detail::wrap_matrix<T>(b, buffers[1]->handle(), b.nearest_order());
    auto out = vcl_detail::wrap_matrix<T>(c, buffers[2]->handle(), Order::column_major);
    viennacl::linalg::prod_impl(left, right, out, T{1}, T{0});
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw DeviceError(text("ViennaCL's product failed on ", c.device().id, ": ", error.what()));
  }
}

}  // namespace

void viennacl_product(const Array& a, const Array& b, const Array& c) {
  const auto multiply =
      c.dtype() == DType::float32 ? viennacl_multiply<float> : viennacl_multiply<double>;
  run_library_work(context_of(c), Arguments::of(readable(a), readable(b), writable(c)),
                   [&] { multiply(a, b, c); });
}

}  // namespace gpula
