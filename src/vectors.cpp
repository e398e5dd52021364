// The ALTREP classes, through which R's C code sees a handle as a vector.
//
// R copies a long vector whose attributes change by putting a wrapper round it, and tells its class
// nothing. A write in place would then reach the copy. So a long vector starts life in a wrapper:
// a copy is another wrapper, and R itself parts the two when either is about to be written.

#include <algorithm>
#include <cstring>

#include "handle.h"
// This header needs R's types first.
#include <R_ext/Altrep.h>

namespace gpula::r {
namespace {

// R's own threshold.
constexpr std::int64_t kShortestWrapped = 64;

R_altrep_class_t logical_class, integer_class, real_class, complex_class;

// R has no function that looks inside a wrapper, but a wrapper passes on requests for an address.
// While `searching`, our vectors answer those only by saying who they are.
bool searching = false;
SEXP vector_found = nullptr;
// Whether the next request for an address is our own, so that nothing is lent.
bool filling = false;

using Owner = std::shared_ptr<Handle>;

Handle& handle_in(SEXP vector) {
  return **static_cast<Owner*>(R_ExternalPtrAddr(R_altrep_data1(vector)));
}

R_altrep_class_t class_for(DType dtype) {
  if (dtype == DType::r_logical) return logical_class;
  if (dtype == DType::r_integer) return integer_class;
  return kind_of(dtype) == Kind::complex ? complex_class : real_class;
}

SEXP unwrapped_vector(Owner handle, SEXP parent) {
  const R_altrep_class_t kind = class_for(handle->dtype());
  const Rcpp::Shield<SEXP> pointer(R_MakeExternalPtr(nullptr, R_NilValue, parent));
  R_RegisterCFinalizer(pointer, [](SEXP dead) {
    delete static_cast<Owner*>(R_ExternalPtrAddr(dead));
    R_ClearExternalPtr(dead);
  });
  R_SetExternalPtrAddr(pointer, new Owner(std::move(handle)));
  return R_new_altrep(kind, pointer, R_NilValue);
}

SEXP preserved(SEXP value) {
  R_PreserveObject(value);
  return value;
}

SEXP wrapped(SEXP vector) {
  static SEXP call = preserved(
      Rf_lang3(Rf_findFun(Rf_install("attributes<-"), R_BaseEnv), R_NilValue, R_NilValue));
  SEXP wrapper = nullptr;
  SETCADR(call, vector);
  // A result of unwindProtect would count as shared for ever.
  Rcpp::unwindProtect([&] {
    wrapper = Rf_eval(call, R_BaseEnv);
    return R_NilValue;
  });
  SETCADR(call, R_NilValue);
  return wrapper;
}

SEXP inner_vector(SEXP vector) {
  if (!ALTREP(vector) || !Rf_isVectorAtomic(vector)) return nullptr;
  vector_found = nullptr;
  DATAPTR_OR_NULL(vector);
  const bool is_whole = vector_found && TYPEOF(vector_found) == TYPEOF(vector) &&
                        handle_in(vector_found).size() == XLENGTH(vector);
  return is_whole ? vector_found : nullptr;
}

SEXP kept_wrapped() {
  static SEXP cell = preserved(Rf_cons(R_NilValue, R_NilValue));
  return cell;
}

HostCopy& host_copy_of(SEXP vector) {
  HostCopy* values = handle_in(vector).ready_host_copy();
  if (values) return *values;
  guarded_method([&] {
    const Rcpp::Shield<SEXP> alive(vector);
    values = &handle_in(vector).host_copy();
    return R_NilValue;
  });
  return *values;
}

// R's callers do not expect a read to collect garbage, and R rules that out only while it asks for
// an address.
const void* values_of(SEXP vector) {
  if (!handle_in(vector).ready_host_copy()) {
    filling = true;
    DATAPTR_RO(vector);
  }
  return host_copy_of(vector).data();
}

void* address_of(SEXP vector, Rboolean writable) {
  if (std::exchange(filling, false)) return host_copy_of(vector).data();
  if (!searching) return host_copy_of(vector).lend(writable);
  vector_found = vector;
  return &searching;
}

template <typename T>
T element_of(SEXP vector, R_xlen_t i) {
  return static_cast<const T*>(values_of(vector))[i];
}

template <typename T>
R_xlen_t region_of(SEXP vector, R_xlen_t first, R_xlen_t count, T* out) {
  count = std::clamp<R_xlen_t>(handle_in(vector).size() - first, 0, count);
  std::copy_n(static_cast<const T*>(values_of(vector)) + first, count, out);
  return count;
}

// Here and below, null leaves the job to R, which reads the host's copy.
SEXP duplicate_of(SEXP vector, Rboolean /*deep*/) {
  return guarded_method([&]() -> SEXP {
    Handle& handle = handle_in(vector);
    if (!searching && !handle.is_window() && handle.was_written_on_host()) return nullptr;
    if (!searching && handle.is_window()) handle.array();
    return unwrapped_vector(handle.duplicate(!searching),
                            handle.is_window() ? handle.parent() : R_NilValue);
  });
}

// Equal arrays give equal bytes, whatever their layout.
SEXP state_of(SEXP vector) {
  return guarded_method([&]() -> SEXP {
    Handle& handle = handle_in(vector);
    if (handle.was_written_on_host()) return nullptr;
    if (!handle.is_on_device()) return handle.stored_bytes();
    const Array array = handle.array();
    const Rcpp::Shield<SEXP> bytes(allocate(RAWSXP, stored_size(array)));
    store(array, RAW(bytes), Order::column_major);
    return bytes;
  });
}

SEXP from_state(SEXP /*kind*/, SEXP bytes) {
  return guarded_method([&] {
    if (TYPEOF(bytes) != RAWSXP) throw ValueError("the stored array is damaged: it holds no bytes");
    return unwrapped_vector(std::make_shared<Handle>(bytes), R_NilValue);
  });
}

R_altrep_class_t with_shared_methods(R_altrep_class_t kind) {
  R_set_altrep_Length_method(kind,
                             [](SEXP vector) -> R_xlen_t { return handle_in(vector).size(); });
  R_set_altrep_Duplicate_method(kind, duplicate_of);
  R_set_altrep_Serialized_state_method(kind, state_of);
  R_set_altrep_Unserialize_method(kind, from_state);
  R_set_altvec_Dataptr_method(kind, address_of);
  // Without the address R reads by regions, and the host's copy can be dropped afterwards.
  R_set_altvec_Dataptr_or_null_method(kind, [](SEXP vector) -> const void* {
    vector_found = vector;
    return nullptr;
  });
  return kind;
}

}  // namespace

// Saved objects hold these classes' names.
void register_vector_classes(DllInfo* dll) {
  logical_class = with_shared_methods(R_make_altlogical_class("gpula_logical", "gpula", dll));
  R_set_altlogical_Elt_method(logical_class, element_of<int>);
  R_set_altlogical_Get_region_method(logical_class, region_of<int>);
  integer_class = with_shared_methods(R_make_altinteger_class("gpula_integer", "gpula", dll));
  R_set_altinteger_Elt_method(integer_class, element_of<int>);
  R_set_altinteger_Get_region_method(integer_class, region_of<int>);
  real_class = with_shared_methods(R_make_altreal_class("gpula_real", "gpula", dll));
  R_set_altreal_Elt_method(real_class, element_of<double>);
  R_set_altreal_Get_region_method(real_class, region_of<double>);
  complex_class = with_shared_methods(R_make_altcomplex_class("gpula_complex", "gpula", dll));
  R_set_altcomplex_Elt_method(complex_class, element_of<Rcomplex>);
  R_set_altcomplex_Get_region_method(complex_class, region_of<Rcomplex>);

  // Only the slot `handle` of an object of format 1 has this class.
  R_set_altrep_Unserialize_method(R_make_altraw_class("gpula_handle", "gpula", dll),
                                  [](SEXP, SEXP bytes) { return bytes; });
}

SEXP new_vector(std::shared_ptr<Handle> handle, SEXP parent) {
  const bool is_long = handle->size() >= kShortestWrapped;
  SEXP vector = unwrapped_vector(std::move(handle), parent);
  return is_long ? wrapped(vector) : vector;
}

Handle* find_handle(SEXP vector) {
  SEXP inner = inner_vector(vector);
  return inner ? &handle_in(inner) : nullptr;
}

Handle* unshared_handle(SEXP vector) {
  Handle* shared = find_handle(vector);
  if (!shared) return nullptr;
  shared->array();
  struct Search {
    Search() { searching = true; }
    ~Search() { searching = false; }
  } const search;
  Rcpp::unwindProtect([&] {
    data_of_plain(vector);
    return R_NilValue;
  });
  return find_handle(vector);
}

// R unwraps only what nothing else refers to.
void keep_wrapped(SEXP vector) {
  SEXP inner = inner_vector(vector);
  SETCAR(kept_wrapped(), inner && inner != vector ? inner : R_NilValue);
}

void tidy_vectors() {
  SETCAR(kept_wrapped(), R_NilValue);
  HostCopy::tidy();
}

}  // namespace gpula::r
