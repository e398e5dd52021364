#pragma once

#include <cstdint>
#include <string_view>

#include "gpula/host.hpp"

namespace gpula {

/// NumPy's thirteen element types, and R's two that can hold NA (32 bits, NA is INT32_MIN).
/// In floating types NA is the NaN whose low bits are 1954, as in R.
enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  complex64,
  complex128,
  r_logical,
  r_integer,
};

enum class Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, real, complex };

Kind kind_of(DType dtype);
std::int64_t item_size(DType dtype);
/// NumPy's name ("float64"), or "logical" and "integer" for R's types.
const char* name_of(DType dtype);
/// The name that a user of that language types: "double" in R, "float64" in Python.
const char* name_in(Dialect dialect, DType dtype);
/// Also takes the names that R uses: "double", "float", "dcomplex" and "fcomplex".
DType dtype_named(std::string_view name);

bool is_integer(DType dtype);
/// Real or complex.
bool is_floating(DType dtype);
/// `r_logical` or `r_integer`.
bool is_r_type(DType dtype);
bool needs_double(DType dtype);
/// The type of a complex type's parts; any other type is returned as it is.
DType real_part_of(DType dtype);

/// The type in which two types combine.
DType promote(DType a, DType b, Dialect dialect = Dialect::numpy);

}  // namespace gpula
