// The table of inst/include/gpula.h. Only new arrays can be written, and they become objects when
// their loans end, so no other variable and no copy on the host can ever disagree with them.

#include <utility>

#include "../inst/include/gpula.h"
#include "binding.h"
#include "gpula/loans.hpp"

namespace gpula::r {
namespace {

/// What a new array takes from the object behind it.
struct Origin {
  Family family = Family::gpu;
  Rcpp::RObject labels;
};

Origin origin_of(const gpula_view* view) {
  return view ? std::any_cast<Origin>(loans::note_of(*view)) : Origin{};
}

const gpula_view* with_origin(const gpula_view* view, const Origin& origin) {
  loans::note_of(*view) = origin;
  return view;
}

// An interrupt or a jump to one of R's handlers waits here too, while the caller cleans up.
std::exception_ptr& last_failure() {
  static auto& failure = *new std::exception_ptr;
  return failure;
}

template <typename Work>
auto or_null(const Work& work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (...) {
    last_failure() = std::current_exception();
    return nullptr;
  }
}

const gpula_view* borrow_array(void* address, int access, int type, int layout) {
  return or_null([&] {
    SEXP object = address ? static_cast<SEXP>(address) : R_NilValue;
    const Array array = array_of(object);
    Origin origin{family_of(object), {}};
    if (access == GPULA_COPY) origin.labels = labels_of(object);
    return with_origin(loans::borrow(array, access, type, layout), origin);
  });
}

const gpula_view* create_array(int rank, const std::int64_t* shape, int type, int layout,
                               const gpula_view* like) {
  return or_null([&] {
    const Origin origin{origin_of(like).family, {}};
    return with_origin(loans::create(rank, shape, type, layout, like), origin);
  });
}

void* finish_array(const gpula_view* view) {
  return or_null([&]() -> void* {
    const Origin origin = origin_of(view);
    const Rcpp::Shield<SEXP> object(new_object(loans::finish(view), origin.family));
    set_labels(object, origin.labels);
    return static_cast<SEXP>(object);
  });
}

void raise_error() {
  guarded_method([]() -> SEXP {
    if (last_failure()) std::rethrow_exception(std::exchange(last_failure(), nullptr));
    throw ValueError("gpula's C interface was asked to raise an error, but nothing has failed");
  });
}

const gpula_api* c_api() {
  static constexpr gpula_api kTable{GPULA_API_VERSION,     borrow_array,   create_array,
                                    finish_array,          loans::release, raise_error,
                                    loans::opencl_function};
  return &kTable;
}

}  // namespace

void register_c_api() {
  R_RegisterCCallable("gpula", "gpula_api",
                      reinterpret_cast<DL_FUNC>(reinterpret_cast<gpula_function>(c_api)));
}

}  // namespace gpula::r
