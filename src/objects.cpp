// A device object keeps its array in the slot `handle`: an ALTREP raw vector that reads as the
// array's stored bytes. So saveRDS(), identical() and object.size() see the data, which is only
// downloaded if they look. An object read from a file has a plain raw vector there until first use.

#include <set>

#include "binding.h"
#include "gpula/stored.hpp"
// This header needs R's types first.
#include <R_ext/Altrep.h>

namespace gpula::r {
namespace {

R_altrep_class_t handle_class;

// The storages that some object writes in place. A value must not be a view of one.
std::multiset<const Storage*>& claimed_storages() {
  static auto& storages = *new std::multiset<const Storage*>;
  return storages;
}

class Handle {
 public:
  explicit Handle(Array array) : array_(std::move(array)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (claimed_) claimed_storages().erase(claimed_storages().find(array_.storage().get()));
  }

  const Array& array() const { return array_; }
  std::optional<SparseMatrix>& sparse() { return sparse_; }

  void claim_as_it_is() {
    claimed_storages().insert(array_.storage().get());
    claimed_ = true;
  }

  void claim() {
    if (claimed_) return;
    if (array_.storage().use_count() > 1 || !array_.is_contiguous(Order::column_major)) {
      array_ = copy(array_, Order::column_major);
    }
    claim_as_it_is();
  }

 private:
  Array array_;
  std::optional<SparseMatrix> sparse_;
  bool claimed_ = false;
};

Handle& handle_in(SEXP vector) {
  return *static_cast<Handle*>(R_ExternalPtrAddr(R_altrep_data1(vector)));
}

SEXP new_handle(const Array& array) {
  return R_new_altrep(handle_class, Rcpp::XPtr<Handle>(new Handle(array)), R_NilValue);
}

SEXP handle_symbol() {
  static SEXP symbol = Rf_install("handle");
  return symbol;
}

Handle& handle_of(SEXP object) {
  if (const std::string_view bytes = stored_bytes(object); !bytes.empty()) {
    const StoredArray stored = open_stored(bytes);
    const Rcpp::Shield<SEXP> handle(new_handle(
        upload(stored.data, stored.shape, stored.dtype, stored.order, current_device())));
    Rf_setAttrib(object, handle_symbol(), handle);
  }
  SEXP vector = Rf_getAttrib(object, handle_symbol());
  if (!ALTREP(vector) || !R_altrep_inherits(vector, handle_class)) {
    throw TypeError("this object holds no device array. Make one with gpuMatrix() or gpuVector().");
  }
  R_set_altrep_data2(vector, R_NilValue);
  return handle_in(vector);
}

SEXP download_stored(SEXP vector) {
  return guarded([&] {
    const Array array = contiguous(handle_in(vector).array(), Order::column_major);
    const Rcpp::Shield<SEXP> bytes(allocate(RAWSXP, stored_size(array)));
    store(array, RAW(bytes));
    return SEXP{bytes};
  });
}

SEXP object_around(const Array& array) {
  static SEXP bare_class = [] {
    const Rcpp::CharacterVector name = package_class("gpuArray");
    R_PreserveObject(name);
    return SEXP{name};
  }();
  static SEXP extent_symbol = Rf_install("extent");
  static SEXP type_symbol = Rf_install("type");
  static SEXP labels_symbol = Rf_install("labels");

  const Rcpp::Shield<SEXP> object(Rf_allocS4Object());
  const auto set = [&](SEXP symbol, SEXP value) {
    Rf_setAttrib(object, symbol, Rcpp::Shield<SEXP>(value));
  };
  set(handle_symbol(), new_handle(array));
  set(extent_symbol, Rcpp::NumericVector(array.shape().begin(), array.shape().end()));
  set(type_symbol, Rf_mkString(r_name_of(array.dtype())));
  set(labels_symbol, Rf_allocVector(VECSXP, 0));
  set(R_ClassSymbol, bare_class);
  return object;
}

}  // namespace

Rcpp::CharacterVector package_class(const char* name) {
  Rcpp::CharacterVector tag{name};
  tag.attr("package") = "gpula";
  return tag;
}

void register_handle_class(DllInfo* dll) {
  handle_class = R_make_altraw_class("gpula_handle", "gpula", dll);
  R_set_altrep_Length_method(
      handle_class, [](SEXP vector) -> R_xlen_t { return stored_size(handle_in(vector).array()); });
  R_set_altrep_Duplicate_method(handle_class, [](SEXP vector, Rboolean) { return vector; });
  R_set_altrep_Serialized_state_method(handle_class, download_stored);
  R_set_altrep_Unserialize_method(handle_class, [](SEXP, SEXP bytes) { return bytes; });
  // The host's copy lasts until the array is next used.
  R_set_altvec_Dataptr_method(handle_class, [](SEXP vector, Rboolean) -> void* {
    if (Rf_isNull(R_altrep_data2(vector))) R_set_altrep_data2(vector, download_stored(vector));
    return RAW(R_altrep_data2(vector));
  });
}

std::string_view stored_bytes(SEXP object) {
  SEXP vector = Rf_getAttrib(object, handle_symbol());
  if (TYPEOF(vector) != RAWSXP || (ALTREP(vector) && R_altrep_inherits(vector, handle_class))) {
    return {};
  }
  return {reinterpret_cast<const char*>(RAW(vector)), static_cast<std::size_t>(XLENGTH(vector))};
}

Array array_of(SEXP object) { return handle_of(object).array(); }

std::optional<SparseMatrix>& sparse_matrix_of(SEXP object) { return handle_of(object).sparse(); }

Array claim_for_writing(SEXP object) {
  Handle& handle = handle_of(object);
  handle.claim();
  return handle.array();
}

SEXP new_object(const Array& array) {
  return object_around(claimed_storages().count(array.storage().get()) > 0 ? copy(array) : array);
}

SEXP new_window(const Array& view) {
  const Rcpp::Shield<SEXP> object(object_around(view));
  handle_of(object).claim_as_it_is();
  return object;
}

}  // namespace gpula::r
