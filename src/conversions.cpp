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

std::int64_t whole_number(double value) {
  if (std::abs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  throw ValueError("a size or position is NA, infinite or too large");
}

}  // namespace

SEXP allocate(SEXPTYPE type, R_xlen_t length) {
  return Rcpp::unwindProtect([&] { return Rf_allocVector(type, length); });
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

Scalar from_r(SEXP value, Tag<Scalar> /*type*/) {
  const DType dtype = dtype_of_plain(value);
  if (Rf_xlength(value) != 1) throw ValueError("expected one number or a device array");
  // R takes every logical but 0 and NA for TRUE.
  if (dtype == DType::r_logical && LOGICAL_ELT(value, 0) != NA_LOGICAL) {
    const int truth = LOGICAL_ELT(value, 0) != 0;
    return {dtype, &truth, true};
  }
  return {dtype, DATAPTR_RO(value), true};
}

Operand from_r(SEXP value, Tag<Operand> /*type*/) {
  if (TYPEOF(value) == S4SXP) return array_of(value);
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
  if (TYPEOF(value) == S4SXP) return &array_of(value).device();
  return &find_device(Rcpp::as<std::string>(value));
}

}  // namespace gpula::r
