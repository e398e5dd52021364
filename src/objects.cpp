// A device object keeps its array in the slot `handle`: an ALTREP raw vector that reads as the
// array's stored bytes. So saveRDS(), identical() and object.size() see the data, which is only
// downloaded if they look. An object read from a file has a plain raw vector there until first use.
//
// Copies made by `<-` are one R object. A copy whose attributes were changed is another object with
// the same handle, and R gives no notice of it. So each write in place first looks at the handle's
// reference count, and leaves such copies a snapshot.

#include <algorithm>
#include <map>
#include <utility>

#include "binding.h"
#include "gpula/stored.hpp"
// This header needs R's types first.
#include <R_ext/Altrep.h>

namespace gpula::r {
namespace {

R_altrep_class_t handle_class;

// What the writers of one storage share: an object that is written in place, and its windows.
struct Claim {
  /// Alive for as long as its handle is, and null afterwards.
  SEXP parent = nullptr;
  std::int64_t writes = 0;
};

// A value must not be a view of one of these storages.
std::map<const Storage*, std::weak_ptr<Claim>>& claims() {
  static auto& all = *new std::map<const Storage*, std::weak_ptr<Claim>>;
  return all;
}

class Handle {
 public:
  explicit Handle(Array array) : array_(std::move(array)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { leave_claim(); }

  const Array& array() const { return array_; }
  std::optional<SparseMatrix>& sparse() { return sparse_; }
  const std::shared_ptr<Claim>& claim() const { return claim_; }
  bool is_window() const { return claim_ && !is_parent_; }

  /// `parent` is null for a window.
  void join(std::shared_ptr<Claim> claim, SEXP parent) {
    claim_ = std::move(claim);
    claims()[array_.storage().get()] = claim_;
    is_parent_ = parent != nullptr;
    if (parent) claim_->parent = parent;
  }

  void become_value(Array snapshot) {
    is_parent_ = false;
    leave_claim();
    array_ = std::move(snapshot);
  }

  /// Whether the array has been written since this was last asked.
  bool take_write_notice() {
    const std::int64_t writes = claim_ ? claim_->writes : 0;
    return std::exchange(writes_seen_, writes) != writes;
  }

 private:
  void leave_claim() {
    if (is_parent_) claim_->parent = nullptr;
    if (claim_.use_count() == 1) claims().erase(array_.storage().get());
    claim_.reset();
  }

  Array array_;
  std::optional<SparseMatrix> sparse_;
  std::shared_ptr<Claim> claim_;
  bool is_parent_ = false;
  std::int64_t writes_seen_ = 0;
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

// Rf_getAttrib would mark the handle as shared.
SEXP handle_slot(SEXP object) {
  if (TYPEOF(object) != S4SXP) return R_NilValue;
  for (SEXP cell = ATTRIB(object); !Rf_isNull(cell); cell = CDR(cell)) {
    if (TAG(cell) == handle_symbol()) return CAR(cell);
  }
  return R_NilValue;
}

void set_handle_slot(SEXP object, SEXP vector) {
  Rf_setAttrib(object, handle_symbol(), Rcpp::Shield<SEXP>(vector));
}

Handle& handle_of(SEXP object) {
  if (const std::string_view bytes = stored_bytes(object); !bytes.empty()) {
    const StoredArray stored = open_stored(bytes);
    const Device& device = current_device();
    if (needs_double(stored.dtype) && !device.has_double) {
      throw TypeError(
          "this stored array is " + std::string(name_in(Dialect::r, stored.dtype)) + ", and " +
          device.id +
          " has no double precision. Convert it with gpuMatrix(), gpuVector() or gpuSparseMatrix() "
          "and type = \"" +
          (stored.dtype == DType::float64 ? "float" : "fcomplex") +
          "\", fetch it with [], or choose another device.");
    }
    set_handle_slot(
        object, new_handle(upload(stored.data, stored.shape, stored.dtype, stored.order, device)));
  }
  SEXP vector = handle_slot(object);
  if (!ALTREP(vector) || !R_altrep_inherits(vector, handle_class)) {
    throw TypeError("this object holds no device array. Make one with gpuMatrix() or gpuVector().");
  }
  R_set_altrep_data2(vector, R_NilValue);
  return handle_in(vector);
}

void make_parent(SEXP object, std::shared_ptr<Claim> claim) {
  SEXP vector = handle_slot(object);
  R_SetExternalPtrProtected(R_altrep_data1(vector), object);
  handle_in(vector).join(std::move(claim), object);
}

// Gives `object` a storage that nothing else reads.
void start_claim(SEXP object) {
  const Array& array = handle_of(object).array();
  if (MAYBE_SHARED(handle_slot(object)) || array.storage().use_count() > 1 ||
      !array.is_contiguous(Order::column_major) || handle_of(object).claim()) {
    set_handle_slot(object, new_handle(copy(array, Order::column_major)));
  }
  make_parent(object, std::make_shared<Claim>());
}

// The parent moves to a new handle, and its modified copies keep the old one.
void detach_modified_copies(const std::shared_ptr<Claim>& claim) {
  if (!claim->parent || !MAYBE_SHARED(handle_slot(claim->parent))) return;
  const Array array = handle_of(claim->parent).array();
  Array snapshot = copy(array);
  // The copy may have collected garbage.
  if (!claim->parent) return;
  const Rcpp::Shield<SEXP> parent(claim->parent);
  const Rcpp::Shield<SEXP> earlier(handle_slot(parent));
  set_handle_slot(parent, new_handle(array));
  make_parent(parent, claim);
  handle_in(earlier).become_value(std::move(snapshot));
  R_SetExternalPtrProtected(R_altrep_data1(earlier), R_NilValue);
}

// Equal arrays give equal bytes, whatever their layout. Where the order makes no difference,
// format 1 says row-major.
SEXP download_stored(SEXP vector) {
  return guarded([&] {
    const Array array = handle_in(vector).array();
    const auto long_axes = std::count_if(array.shape().begin(), array.shape().end(),
                                         [](std::int64_t extent) { return extent > 1; });
    const Rcpp::Shield<SEXP> bytes(allocate(RAWSXP, stored_size(array)));
    store(array, RAW(bytes), long_axes > 1 ? Order::column_major : Order::row_major);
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
  set(type_symbol, Rf_mkString(name_in(Dialect::r, array.dtype())));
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
  // The host's copy lasts until the array is next used, or written through another object.
  R_set_altvec_Dataptr_method(handle_class, [](SEXP vector, Rboolean) -> void* {
    if (handle_in(vector).take_write_notice()) R_set_altrep_data2(vector, R_NilValue);
    if (Rf_isNull(R_altrep_data2(vector))) R_set_altrep_data2(vector, download_stored(vector));
    return RAW(R_altrep_data2(vector));
  });
}

std::string_view stored_bytes(SEXP object) {
  SEXP vector = handle_slot(object);
  if (TYPEOF(vector) != RAWSXP || (ALTREP(vector) && R_altrep_inherits(vector, handle_class))) {
    return {};
  }
  return {reinterpret_cast<const char*>(RAW(vector)), static_cast<std::size_t>(XLENGTH(vector))};
}

Array array_of(SEXP object) { return handle_of(object).array(); }

std::optional<SparseMatrix>& sparse_matrix_of(SEXP object) { return handle_of(object).sparse(); }

Array claim_for_writing(SEXP object) {
  const Handle& handle = handle_of(object);
  if (!handle.is_window() && !(handle.claim() && handle.claim()->parent == object)) {
    start_claim(object);
  }
  const std::shared_ptr<Claim> claim = handle_of(object).claim();
  detach_modified_copies(claim);
  ++claim->writes;
  return array_of(object);
}

void forget_temporaries(SEXP object) {
  SEXP pointer = R_altrep_data1(handle_slot(object));
  set_handle_slot(object, R_new_altrep(handle_class, pointer, R_NilValue));
}

std::vector<std::string> attribute_names(SEXP object) {
  std::vector<std::string> names;
  for (SEXP cell = ATTRIB(object); !Rf_isNull(cell); cell = CDR(cell)) {
    names.emplace_back(CHAR(PRINTNAME(TAG(cell))));
  }
  return names;
}

SEXP new_object(const Array& array) {
  return object_around(claims().count(array.storage().get()) > 0 ? copy(array) : array);
}

SEXP new_window(const Array& view) {
  const Rcpp::Shield<SEXP> object(object_around(view));
  handle_of(object).join(claims().at(view.storage().get()).lock(), nullptr);
  return object;
}

}  // namespace gpula::r
