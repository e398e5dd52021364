#pragma once

/// gpula.h for Rcpp and pybind11: loans that end with their scope, and failures as exceptions that
/// reach the user as gpula's own errors. Include Rcpp or pybind11 first. It needs C++17.

#include <utility>
#include <vector>

#include "gpula.h"

#if defined(RCPP_VERSION)
#define GPULA_NAMESPACE r_v1
#elif defined(PYBIND11_VERSION_MAJOR)
#define GPULA_NAMESPACE python_v1
#else
#error "Include Rcpp.h or pybind11/pybind11.h before gpula.hpp, or use gpula.h."
#endif

/// An OpenCL function that needs no link to a loader, as in `GPULA_CL(clFlush)(x->queue)`. Include
/// OpenCL's header for its type.
#define GPULA_CL(name) reinterpret_cast<decltype(&::name)>(::gpula::api().opencl_function(#name))

namespace gpula {
// Packages of both languages, built against different releases, can meet in one process.
inline namespace GPULA_NAMESPACE {

#if defined(RCPP_VERSION)
using Object = Rcpp::RObject;
#else
using Object = pybind11::object;
#endif

namespace detail {
#if defined(RCPP_VERSION)
inline void* address_of(const Object& object) { return static_cast<SEXP>(object); }
inline Object adopted(void* object) { return static_cast<SEXP>(object); }

inline const gpula_api* imported() {
  const gpula_api* table = nullptr;
  Rcpp::unwindProtect([&] {
    table = gpula_import();
    return R_NilValue;
  });
  return table;
}

template <typename T>
T* checked(T* result) {
  if (result) return result;
  Rcpp::unwindProtect([] {
    gpula_import()->raise_error();
    return R_NilValue;
  });
  return nullptr;
}
#else
inline void* address_of(const Object& object) { return object.ptr(); }
inline Object adopted(void* object) {
  return pybind11::reinterpret_steal<Object>(static_cast<PyObject*>(object));
}

template <typename T>
T* checked(T* result) {
  if (!result) throw pybind11::error_already_set();
  return result;
}

inline const gpula_api* imported() { return checked(gpula_import()); }
#endif
}  // namespace detail

inline const gpula_api& api() {
  // An import may give up the GIL, so a guarded initialiser could deadlock.
  static const gpula_api* table = nullptr;
  if (!table) table = detail::imported();
  return *table;
}

/// An array on loan. `->` reaches the members of its gpula_view.
class Loan {
 public:
  static Loan read(const Object& x, int type = GPULA_SAME_TYPE, int layout = GPULA_ANY_LAYOUT) {
    return Loan(api().borrow(detail::address_of(x), GPULA_READ, type, layout));
  }
  static Loan copy(const Object& x, int type = GPULA_SAME_TYPE, int layout = GPULA_ANY_LAYOUT) {
    return Loan(api().borrow(detail::address_of(x), GPULA_COPY, type, layout));
  }
  static Loan in_place(const Object& x, int type = GPULA_SAME_TYPE, int layout = GPULA_ANY_LAYOUT) {
    return Loan(api().borrow(detail::address_of(x), GPULA_IN_PLACE, type, layout));
  }
  /// On the device of `like`, or the current one if that is null.
  static Loan zeros(const std::vector<int64_t>& shape, const Loan* like, int type = GPULA_SAME_TYPE,
                    int layout = GPULA_ANY_LAYOUT) {
    return Loan(api().create(static_cast<int32_t>(shape.size()), shape.data(), type, layout,
                             like ? like->view_ : nullptr));
  }

  Loan(Loan&& other) noexcept : view_(std::exchange(other.view_, nullptr)) {}
  Loan& operator=(Loan&&) = delete;
  ~Loan() { release_(view_); }

  const gpula_view* operator->() const { return view_; }

  /// Ends the loan of a copy or of zeros, and returns the array.
  Object finish() {
    return detail::adopted(detail::checked(api().finish(std::exchange(view_, nullptr))));
  }

 private:
  explicit Loan(const gpula_view* view) : view_(detail::checked(view)) {}

  const gpula_view* view_;
  void (*release_)(const gpula_view*) = api().release;
};

}  // namespace GPULA_NAMESPACE
}  // namespace gpula
