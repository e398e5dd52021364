#pragma once

// How the core's values cross to and from R, and how functions become .Call routines.

#include <Rcpp/Lightest>
#include <functional>

#include "gpula/sparse.hpp"

namespace gpula::r {

// Device objects (objects.cpp)

/// The class attribute for one of the package's S4 classes.
Rcpp::CharacterVector package_class(const char* name);
void register_handle_class(DllInfo* dll);
/// Uploads the object first if it has only been read from a file.
Array array_of(SEXP object);
/// The array of an object that is about to be written in place, no longer shared with any value.
Array claim_for_writing(SEXP object);
/// For a new object whose handle only unreachable temporaries share. It saves a copy on the first
/// write in place.
void forget_temporaries(SEXP object);
/// Unlike attributes(), this does not make the handle count as shared.
std::vector<std::string> attribute_names(SEXP object);
/// A bare gpuArray that no write to another object can change.
SEXP new_object(const Array& array);
/// A bare gpuArray whose writes reach the claimed array of which `view` is a part.
SEXP new_window(const Array& view);
/// The bytes of an object that was read from a file and not used since; else empty.
std::string_view stored_bytes(SEXP object);
/// The sparse matrix whose values the object is, once that is known.
std::optional<SparseMatrix>& sparse_matrix_of(SEXP object);

// Conversions (conversions.cpp)

/// Unlike R's own allocation, a failure unwinds the C++ stack.
SEXP allocate(SEXPTYPE type, R_xlen_t length);
DType dtype_of_plain(SEXP vector);
/// For a new vector that is to be filled.
void* data_of_plain(SEXP vector);
/// Expands a compact sequence, which can fail.
const void* read_only_data(SEXP vector);
/// A named list of bare gpuArrays.
Rcpp::List list_of(std::initializer_list<std::pair<const char*, Array>> arrays);

template <typename T>
struct Tag {};

template <typename T>
T from_r(SEXP value, Tag<T> /*type*/) {
  return Rcpp::as<T>(value);
}
inline Array from_r(SEXP value, Tag<Array> /*type*/) { return array_of(value); }
std::int64_t from_r(SEXP value, Tag<std::int64_t> /*type*/);
int from_r(SEXP value, Tag<int> /*type*/);
Shape from_r(SEXP value, Tag<Shape> /*type*/);
DType from_r(SEXP value, Tag<DType> /*type*/);
Scalar from_r(SEXP value, Tag<Scalar> /*type*/);
Operand from_r(SEXP value, Tag<Operand> /*type*/);
std::vector<Operand> from_r(SEXP list, Tag<std::vector<Operand>> /*type*/);
std::vector<Array> from_r(SEXP list, Tag<std::vector<Array>> /*type*/);
SparseMatrix from_r(SEXP object, Tag<SparseMatrix> /*type*/);
/// A selector, a device object for its device, or NULL for the current device.
const Device* from_r(SEXP value, Tag<const Device*> /*type*/);

template <typename T>
std::optional<T> from_r(SEXP value, Tag<std::optional<T>> /*type*/) {
  if (Rf_isNull(value)) return std::nullopt;
  return from_r(value, Tag<T>{});
}

template <typename T>
SEXP to_r(const T& value) {
  return Rcpp::wrap(value);
}
inline SEXP to_r(const Array& array) { return new_object(array); }
SEXP to_r(const SparseMatrix& a);

// Routines (init.cpp)

/// Runs `body`, turning the core's exceptions into R's conditions.
SEXP guarded(const std::function<SEXP()>& body);

class Routines {
 public:
  /// Makes a lambda callable from the package as `.Call(C_name, ...)`.
  template <typename Lambda>
  void define(const char* name, Lambda lambda) {
    define(name, lambda, &Lambda::operator());
  }

  void register_with(DllInfo* dll);

 private:
  template <typename>
  using Sexp = SEXP;

  template <typename Lambda, typename Result, typename... Parameters>
  void define(const char* name, Lambda lambda, Result (Lambda::* /*call*/)(Parameters...) const) {
    static const Lambda body = lambda;
    const auto routine = +[](Sexp<Parameters>... arguments) {
      return guarded([&]() -> SEXP {
        if constexpr (std::is_void_v<Result>) {
          body(from_r(arguments, Tag<std::decay_t<Parameters>>{})...);
          return R_NilValue;
        } else {
          return to_r(body(from_r(arguments, Tag<std::decay_t<Parameters>>{})...));
        }
      });
    };
    table_.push_back({name, reinterpret_cast<DL_FUNC>(routine), sizeof...(Parameters)});
  }

  std::vector<R_CallMethodDef> table_;
};

/// In lent_lapack.cpp.
void lend_r_lapack();

void define_devices(Routines& routines);
void define_arrays(Routines& routines);
void define_operations(Routines& routines);
void define_linalg(Routines& routines);
void define_sparse(Routines& routines);
void define_streamed(Routines& routines);

}  // namespace gpula::r
