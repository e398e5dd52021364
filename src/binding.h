#pragma once

// How the core's values cross to and from R, and how functions become .Call routines.

#include <Rcpp/Lightest>
#include <functional>

#include "gpula/sparse.hpp"

namespace gpula::r {

// Device objects (objects.cpp)

/// gpuR's two families of class names.
enum class Family : std::uint8_t { gpu, vcl };

/// The class attribute for one of the package's S4 classes.
Rcpp::CharacterVector package_class(const char* name);
/// Whether it has the class of a dense array, wherever its values are.
bool is_device_object(SEXP object);
bool has_window_class(SEXP object);
bool is_on_device(SEXP object);
/// The current device, for values that are on none.
const Device& device_of(SEXP object);
DType dtype_of(SEXP object);
Shape extent_of(SEXP object);
/// The dimnames, a vector's names in a list, or an empty list.
SEXP labels_of(SEXP object);
Family family_of(SEXP object);
/// Values in R's own memory are uploaded each time, to `device` or else the current one.
Array array_of(SEXP object, const Device* device = nullptr);
/// The sparse matrix whose values the object is, once that is known. It must be on a device.
std::optional<SparseMatrix>& sparse_matrix_of(SEXP object);

/// A bare gpuArray.
SEXP new_object(const Array& array);
/// An object of a typed class, fit for the user.
SEXP new_object(const Array& array, Family family);
void set_labels(SEXP object, SEXP labels);
/// All but the shape, the labels and the class, as base R's arithmetic keeps them.
void copy_other_attributes(SEXP from, SEXP to);

// Writes in place (writing.cpp)

/// Calls `write` with the objects' arrays, once no other value shares them.
void write_in_place(const std::vector<SEXP>& objects,
                    const std::function<void(const std::vector<Array>&)>& write);
/// A bare gpuArray for a view of the object's array, whose writes reach the object.
SEXP new_window(SEXP object, const std::function<Array(const Array&)>& part);
/// For a method of `[<-`, whose `arguments` are `substitute(list(x, ...))`.
bool may_assign_in_place(SEXP object, SEXP arguments);
/// For a new object whose storage only unreachable temporaries share. It saves a copy on the first
/// write in place.
void forget_temporaries(SEXP object);

// Conversions (conversions.cpp)

/// Unlike R's own allocation, a failure unwinds the C++ stack.
SEXP allocate(SEXPTYPE type, R_xlen_t length);
DType dtype_of_plain(SEXP vector);
/// The type of the R vector that holds values of `dtype`.
DType plain_dtype(DType dtype);
std::int64_t length_of(const Shape& shape);
/// The values, as a vector with no attributes.
SEXP downloaded(const Array& array);
/// Code in C can store any number in a logical, and R takes all but 0 and NA for TRUE.
SEXP canonical_logicals(SEXP values);
void make_canonical(int* logicals, std::int64_t count);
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
Family from_r(SEXP value, Tag<Family> /*type*/);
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
/// Likewise for an ALTREP method, whose caller does not expect garbage to be collected.
SEXP guarded_method(const std::function<SEXP()>& body);
Rcpp::Function package_function(const char* name);
/// Lets the user know, as the option gpula.download says, before so much is downloaded.
void notice_download(std::int64_t bytes);
const std::string& temporary_folder();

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

/// In vectors.cpp.
void register_vector_classes(DllInfo* dll);
void tidy_vectors();

/// In ranking.cpp. Counts `offsets` from 1. As in R, positions in a long vector are doubles.
Array positions_of(const Array& offsets, std::int64_t length);

/// In c_api.cpp.
void register_c_api();

/// In lent_lapack.cpp.
void lend_r_lapack();

void define_devices(Routines& routines);
void define_objects(Routines& routines);
void define_shortcuts(Routines& routines);
void define_arrays(Routines& routines);
void define_operations(Routines& routines);
void define_fourier(Routines& routines);
void define_columns(Routines& routines);
void define_ranking(Routines& routines);
void define_linalg(Routines& routines);
void define_models(Routines& routines);
void define_sparse(Routines& routines);
void define_sparse_solvers(Routines& routines);
void define_streamed(Routines& routines);

}  // namespace gpula::r
