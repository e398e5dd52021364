#include <algorithm>
#include <climits>
#include <cmath>

#include "binding.h"

namespace gpula::r {
namespace {

template <typename T>
std::vector<T> from_list(SEXP list) {
  std::vector<T> values;
  values.reserve(Rf_xlength(list));
  for (R_xlen_t i = 0; i < Rf_xlength(list); ++i) {
    values.push_back(from_r(VECTOR_ELT(list, i), Tag<T>{}));
  }
  return values;
}

bool is_canonical(int logical) { return logical == 0 || logical == 1 || logical == INT_MIN; }

std::int64_t whole_number(double value) {
  if (std::abs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  throw ValueError("a size or position is NA, infinite or too large");
}

}  // namespace

SEXP allocate(SEXPTYPE type, R_xlen_t length) {
  SEXP vector = nullptr;
  // A result of unwindProtect would count as shared for ever.
  Rcpp::unwindProtect([&] {
    vector = Rf_allocVector(type, length);
    return R_NilValue;
  });
  return vector;
}

DType dtype_of_plain(SEXP vector) {
  switch (TYPEOF(vector)) {
    case LGLSXP:
      return DType::r_logical;
    case INTSXP:
      return DType::r_integer;
    case REALSXP:
      return DType::float64;
    case CPLXSXP:
      return DType::complex128;
    default:
      throw TypeError(std::string("a device holds numbers, not data of type ") +
                      Rf_type2char(TYPEOF(vector)));
  }
}

DType plain_dtype(DType dtype) {
  if (is_r_type(dtype)) return dtype;
  return kind_of(dtype) == Kind::complex ? DType::complex128 : DType::float64;
}

std::int64_t length_of(const Shape& shape) {
  std::int64_t length = 1;
  for (const std::int64_t extent : shape) length *= extent;
  return length;
}

SEXP downloaded(const Array& array) {
  const DType dtype = plain_dtype(array.dtype());
  const SEXPTYPE type = dtype == DType::float64     ? REALSXP
                        : dtype == DType::r_integer ? INTSXP
                        : dtype == DType::r_logical ? LGLSXP
                                                    : CPLXSXP;
  const Rcpp::Shield<SEXP> values(allocate(type, array.size()));
  download(array, data_of_plain(values), Order::column_major, dtype);
  return values;
}

void make_canonical(int* logicals, std::int64_t count) {
  std::replace_if(logicals, logicals + count, std::not_fn(is_canonical), 1);
}

SEXP canonical_logicals(SEXP values) {
  const auto* first = static_cast<const int*>(read_only_data(values));
  if (std::all_of(first, first + XLENGTH(values), is_canonical)) return values;
  const Rcpp::Shield<SEXP> result(allocate(LGLSXP, XLENGTH(values)));
  std::copy_n(first, XLENGTH(values), LOGICAL(result));
  make_canonical(LOGICAL(result), XLENGTH(result));
  SHALLOW_DUPLICATE_ATTRIB(result, values);
  return result;
}

void* data_of_plain(SEXP vector) {
  if (TYPEOF(vector) == REALSXP) return REAL(vector);
  if (TYPEOF(vector) == CPLXSXP) return COMPLEX(vector);
  return INTEGER(vector);
}

const void* read_only_data(SEXP vector) {
  const void* data = nullptr;
  Rcpp::unwindProtect([&] {
    data = DATAPTR_RO(vector);
    return R_NilValue;
  });
  return data;
}

Rcpp::List list_of(std::initializer_list<std::pair<const char*, Array>> arrays) {
  Rcpp::List list;
  for (const auto& [name, array] : arrays) list.push_back(Rcpp::RObject(new_object(array)), name);
  return list;
}

std::int64_t from_r(SEXP value, Tag<std::int64_t> /*type*/) {
  return whole_number(Rcpp::as<double>(value));
}

int from_r(SEXP value, Tag<int> /*type*/) {
  const std::int64_t number = from_r(value, Tag<std::int64_t>{});
  if (std::abs(number) <= INT_MAX) return static_cast<int>(number);
  throw ValueError("the count " + std::to_string(number) + " is too large: the most is " +
                   std::to_string(INT_MAX));
}

Shape from_r(SEXP value, Tag<Shape> /*type*/) {
  Shape shape;
  for (const double extent : Rcpp::NumericVector(value)) shape.push_back(whole_number(extent));
  return shape;
}

DType from_r(SEXP value, Tag<DType> /*type*/) { return dtype_named(Rcpp::as<std::string>(value)); }

Family from_r(SEXP value, Tag<Family> /*type*/) {
  return Rcpp::as<std::string>(value) == "vcl" ? Family::vcl : Family::gpu;
}

Scalar from_r(SEXP value, Tag<Scalar> /*type*/) {
  const DType dtype = dtype_of_plain(value);
  if (Rf_xlength(value) != 1) throw ValueError("expected one number or a device array");
  // R takes every logical but 0 and NA for TRUE.
  if (dtype == DType::r_logical && LOGICAL_ELT(value, 0) != NA_LOGICAL) {
    const int truth = LOGICAL_ELT(value, 0) != 0;
    return {dtype, &truth, true};
  }
  return {dtype, ALTREP(value) ? read_only_data(value) : DATAPTR_RO(value), true};
}

Operand from_r(SEXP value, Tag<Operand> /*type*/) {
  if (is_device_object(value)) return array_of(value);
  return from_r(value, Tag<Scalar>{});
}

std::vector<Operand> from_r(SEXP list, Tag<std::vector<Operand>> /*type*/) {
  return from_list<Operand>(list);
}

std::vector<Array> from_r(SEXP list, Tag<std::vector<Array>> /*type*/) {
  return from_list<Array>(list);
}

const Device* from_r(SEXP value, Tag<const Device*> /*type*/) {
  if (Rf_isNull(value)) return &current_device();
  if (is_device_object(value)) return &device_of(value);
  return &find_device(Rcpp::as<std::string>(value));
}

}  // namespace gpula::r
