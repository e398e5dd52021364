// A device object is a vector with the attributes dim, dimnames or names, and an S4 class. R copies
// attributes freely, so they never say where the values are: the vector may have a handle, or be
// an ordinary one, which is uploaded whenever it is needed. An object of format 1 is no vector, and
// has the slots handle, extent, type and labels.

#include <algorithm>
#include <climits>
#include <cstring>
#include <unordered_map>

#include "gpula/views.hpp"
#include "handle.h"

namespace gpula::r {
namespace {

constexpr std::array kTaggedTypes{DType::r_logical, DType::r_integer, DType::float32,
                                  DType::float64,   DType::complex64, DType::complex128};
constexpr std::string_view kTypeLetters = "lifdcz";

struct ClassName {
  std::optional<DType> dtype;
  Family family = Family::gpu;
  bool is_window = false;
};

// The class attributes, made once.
struct Classes {
  /// By type, family, rank less one, and whether it is a window.
  SEXP typed[kTaggedTypes.size()][2][2][2]{};
  SEXP bare = add("gpuArray", {});
  /// A file of version 2 holds only R's values and attributes, and these must tell the type.
  SEXP bare_single = add("gpuArray", {});
  static inline auto& by_name = *new std::unordered_map<SEXP, ClassName>;

  static SEXP add(const std::string& name, ClassName meaning) {
    const Rcpp::CharacterVector tag = package_class(name.c_str());
    R_PreserveObject(tag);
    MARK_NOT_MUTABLE(tag);
    by_name[STRING_ELT(tag, 0)] = meaning;
    return tag;
  }

  Classes() {
    Rf_setAttrib(bare_single, Rf_install("single"), Rf_ScalarLogical(TRUE));
    for (const std::string shape : {"Vector", "Matrix"}) {
      add("gpu" + shape, {});
      add("vcl" + shape, {std::nullopt, Family::vcl, false});
    }
    for (std::size_t type = 0; type < kTaggedTypes.size(); ++type) {
      for (const Family family : {Family::gpu, Family::vcl}) {
        const std::string start =
            kTypeLetters[type] + std::string(family == Family::gpu ? "gpu" : "vcl");
        const ClassName meaning{kTaggedTypes[type], family, false};
        const ClassName window{kTaggedTypes[type], family, true};
        auto& ranks = typed[type][static_cast<int>(family)];
        ranks[0][0] = add(start + "Vector", meaning);
        ranks[0][1] = add(start + "VectorSlice", window);
        ranks[1][0] = add(start + "Matrix", meaning);
        ranks[1][1] = add(start + "MatrixBlock", window);
      }
    }
  }
};

const Classes& classes() {
  static const Classes all;
  return all;
}

const ClassName* class_name_of(SEXP object) {
  if (!Rf_isObject(object)) return nullptr;
  classes();
  const auto found = Classes::by_name.find(STRING_ELT(Rf_getAttrib(object, R_ClassSymbol), 0));
  return found == Classes::by_name.end() ? nullptr : &found->second;
}

bool is_single(DType dtype) { return dtype == DType::float32 || dtype == DType::complex64; }

SEXP class_for(DType dtype, std::size_t rank, Family family, bool is_window) {
  const auto type = std::find(kTaggedTypes.begin(), kTaggedTypes.end(), dtype);
  if (rank < 1 || rank > 2 || type == kTaggedTypes.end()) {
    return is_single(dtype) ? classes().bare_single : classes().bare;
  }
  return classes()
      .typed[type - kTaggedTypes.begin()][static_cast<int>(family)][rank - 1][is_window];
}

SEXP attribute(SEXP object, const char* name) { return Rf_getAttrib(object, Rf_install(name)); }

bool has_slots(SEXP object) { return TYPEOF(object) == S4SXP; }

[[noreturn]] void refuse_empty_object() {
  throw TypeError("this object holds no device array. Make one with gpuMatrix() or gpuVector().");
}

bool fits_dim(const Shape& shape) {
  return std::all_of(shape.begin(), shape.end(), [](std::int64_t n) { return n <= INT_MAX; });
}

SEXP with_extent_and_class(std::shared_ptr<Handle> handle, SEXP parent, SEXP tag) {
  const Shape& shape = handle->shape();
  const Rcpp::Shield<SEXP> object(new_vector(std::move(handle), parent));
  if (shape.size() > 1 && fits_dim(shape)) {
    const Rcpp::Shield<SEXP> dim(Rf_allocVector(INTSXP, static_cast<R_xlen_t>(shape.size())));
    std::copy(shape.begin(), shape.end(), INTEGER(dim));
    Rf_setAttrib(object, R_DimSymbol, dim);
  }
  Rf_setAttrib(object, R_ClassSymbol, tag);
  return Rf_asS4(object, TRUE, 0);
}

Array uploaded_values(SEXP object, const Device& device) {
  DType dtype = dtype_of(object);
  const ClassName* name = class_name_of(object);
  // As pnorm() makes of whole numbers.
  if (name && name->dtype && is_r_type(*name->dtype)) dtype = default_dtype(dtype, device);
  require_saved_type(dtype, device);
  const Rcpp::Shield<SEXP> values(TYPEOF(object) == LGLSXP ? canonical_logicals(object) : object);
  return upload(read_only_data(values), extent_of(object), dtype_of_plain(values),
                Order::column_major, device, dtype);
}

}  // namespace

Rcpp::CharacterVector package_class(const char* name) {
  Rcpp::CharacterVector tag{name};
  tag.attr("package") = "gpula";
  return tag;
}

bool is_device_object(SEXP object) {
  if (class_name_of(object)) return true;
  if (!Rf_isS4(object) || !Rf_isObject(object)) return false;
  if (has_slots(object) && Rf_isNull(attribute(object, "handle"))) return false;
  static const char* ancestors[] = {"gpuArray", ""};  // NOLINT(modernize-avoid-c-arrays)
  return R_check_class_etc(object, ancestors) == 0;
}

bool has_window_class(SEXP object) {
  const ClassName* name = class_name_of(object);
  return name && name->is_window;
}

Handle* handle_of(SEXP object) {
  if (!has_slots(object)) return find_handle(object);
  SEXP slot = attribute(object, "handle");
  if (TYPEOF(slot) == RAWSXP) {
    slot = new_vector(std::make_shared<Handle>(slot));
    Rf_setAttrib(object, Rf_install("handle"), Rcpp::Shield<SEXP>(slot));
  }
  if (Handle* handle = find_handle(slot)) return handle;
  refuse_empty_object();
}

Shape extent_of(SEXP object) {
  if (has_slots(object)) {
    SEXP extent = attribute(object, "extent");
    if (Rf_isNull(extent)) refuse_empty_object();
    return from_r(extent, Tag<Shape>{});
  }
  SEXP dim = Rf_getAttrib(object, R_DimSymbol);
  if (Rf_length(dim) > 1) return {INTEGER(dim), INTEGER(dim) + Rf_length(dim)};
  // Only the package's own temporaries have shapes that R cannot express.
  const Handle* handle = find_handle(object);
  if (handle && (handle->shape().empty() || !fits_dim(handle->shape()))) return handle->shape();
  return {Rf_xlength(object)};
}

SEXP labels_of(SEXP object) {
  if (has_slots(object)) return attribute(object, "labels");
  const bool is_array = Rf_length(Rf_getAttrib(object, R_DimSymbol)) > 1;
  SEXP labels = Rf_getAttrib(object, is_array ? R_DimNamesSymbol : R_NamesSymbol);
  if (Rf_isNull(labels)) return Rf_allocVector(VECSXP, 0);
  if (is_array) return labels;
  SEXP list = Rf_allocVector(VECSXP, 1);
  SET_VECTOR_ELT(list, 0, labels);
  return list;
}

DType dtype_of(SEXP object) {
  if (const Handle* handle = handle_of(object)) return handle->dtype();
  const DType plain = dtype_of_plain(object);
  const ClassName* name = class_name_of(object);
  const bool was_single =
      name && name->dtype
          ? is_single(*name->dtype)
          : name && !Rf_isNull(attribute(Rf_getAttrib(object, R_ClassSymbol), "single"));
  if (!was_single || !is_floating(plain)) return plain;
  return plain == DType::float64 ? DType::float32 : DType::complex64;
}

Family family_of(SEXP object) {
  const ClassName* name = class_name_of(object);
  return name ? name->family : Family::gpu;
}

bool is_on_device(SEXP object) {
  const Handle* handle = handle_of(object);
  return handle && handle->is_on_device();
}

const Device& device_of(SEXP object) {
  const Handle* handle = handle_of(object);
  return handle ? handle->device() : current_device();
}

Array array_of(SEXP object, const Device* device) {
  if (!is_device_object(object)) refuse_empty_object();
  Handle* handle = handle_of(object);
  if (!handle) return uploaded_values(object, device ? *device : current_device());
  const Shape extent = extent_of(object);
  const Array& array = handle->array();
  return extent == array.shape() ? array : reshape(array, extent, Order::column_major);
}

std::optional<SparseMatrix>& sparse_matrix_of(SEXP object) {
  Handle& handle = *handle_of(object);
  handle.array();
  return handle.sparse();
}

SEXP bare_object(std::shared_ptr<Handle> handle, SEXP parent) {
  SEXP tag = class_for(handle->dtype(), 0, Family::gpu, false);
  return with_extent_and_class(std::move(handle), parent, tag);
}

SEXP new_object(const Array& array) { return bare_object(std::make_shared<Handle>(array)); }

SEXP new_object(const Array& array, Family family) {
  if (array.rank() > 1 && !fits_dim(array.shape())) {
    throw ValueError("a matrix of " + describe(array.shape()) +
                     " has more rows or columns than R allows");
  }
  return with_extent_and_class(std::make_shared<Handle>(array), R_NilValue,
                               class_for(array.dtype(), array.rank(), family, false));
}

void set_labels(SEXP object, SEXP labels) {
  const bool is_array = Rf_length(Rf_getAttrib(object, R_DimSymbol)) > 1;
  SEXP symbol = is_array ? R_DimNamesSymbol : R_NamesSymbol;
  if (Rf_length(labels) == 0) return void(Rf_setAttrib(object, symbol, R_NilValue));
  Rcpp::unwindProtect([&] {
    Rf_setAttrib(object, symbol, is_array ? labels : VECTOR_ELT(labels, 0));
    return R_NilValue;
  });
}

void copy_other_attributes(SEXP from, SEXP to) {
  if (has_slots(from) || !is_device_object(from)) return;
  const Rcpp::Shield<SEXP> tag(Rf_getAttrib(to, R_ClassSymbol));
  Rf_copyMostAttrib(from, to);
  Rf_setAttrib(to, R_ClassSymbol, tag);
  Rf_asS4(to, TRUE, 0);
}

SEXP finished(SEXP object, SEXP labels, Family family) {
  const Handle* handle = has_slots(object) ? nullptr : find_handle(object);
  SEXP tag = Rf_getAttrib(object, R_ClassSymbol);
  const Shape extent = extent_of(object);
  // The caller's argument is the one reference to a fresh result.
  const bool is_fresh = handle && !MAYBE_SHARED(object) && fits_dim(extent) &&
                        (tag == classes().bare || tag == classes().bare_single);
  const Rcpp::Shield<SEXP> result(is_fresh ? object : new_object(array_of(object), family));
  if (is_fresh) {
    Rf_setAttrib(result, R_ClassSymbol,
                 class_for(handle->dtype(), extent.size(), family, handle->is_window()));
  }
  set_labels(result, labels);
  return result;
}

void define_objects(Routines& routines) {
  routines.define("is_device", [](SEXP object) { return is_device_object(object); });
  routines.define("is_stored", [](SEXP object) { return !is_on_device(object); });
  routines.define("is_host_data", [](SEXP object) { return handle_of(object) == nullptr; });
  routines.define("resident",
                  [](SEXP object, const Device* device) { return array_of(object, device); });
  routines.define("labels_of", [](SEXP object) { return labels_of(object); });
  routines.define("rank_of",
                  [](SEXP object) { return static_cast<int>(extent_of(object).size()); });
  routines.define("extent_of", [](SEXP object) {
    const Shape extent = extent_of(object);
    SEXP values = Rf_allocVector(REALSXP, static_cast<R_xlen_t>(extent.size()));
    std::copy(extent.begin(), extent.end(), REAL(values));
    return values;
  });
  routines.define("length", [](SEXP object) {
    const std::int64_t size = length_of(extent_of(object));
    return size > INT_MAX ? Rf_ScalarReal(static_cast<double>(size))
                          : Rf_ScalarInteger(static_cast<int>(size));
  });
  routines.define("dim", [](SEXP object) {
    const Shape extent = extent_of(object);
    if (extent.size() < 2) return R_NilValue;
    SEXP values = Rf_allocVector(INTSXP, static_cast<R_xlen_t>(extent.size()));
    std::transform(extent.begin(), extent.end(), INTEGER(values),
                   [](std::int64_t n) { return n > INT_MAX ? NA_INTEGER : static_cast<int>(n); });
    return values;
  });
  routines.define("type_of", [](SEXP object) {
    const bool holds_numbers = has_slots(object) || Rf_isNumber(object);
    return Rf_mkString(holds_numbers ? name_in(Dialect::r, dtype_of(object))
                                     : Rf_type2char(TYPEOF(object)));
  });
  routines.define("family_of", [](SEXP object) {
    return Rf_mkString(family_of(object) == Family::vcl ? "vcl" : "gpu");
  });
  routines.define("finish", [](SEXP object, SEXP labels, Family family) {
    return finished(object, labels, family);
  });
  routines.define("set_note",
                  [](SEXP object, const std::string& note) { handle_of(object)->note() = note; });
  routines.define("note", [](SEXP object) {
    const std::string& note = handle_of(object)->note();
    return note.empty() ? R_NilValue : Rf_mkString(note.c_str());
  });
  routines.define("keep_wrapped", [](SEXP object) {
    keep_wrapped(object);
    return object;
  });
}

}  // namespace gpula::r
