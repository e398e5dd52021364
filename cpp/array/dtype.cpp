#include "gpula/dtype.hpp"

#include <algorithm>
#include <array>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"

namespace gpula {
namespace {

struct DTypeFacts {
  const char* name;
  const char* r_name;
  const char* kernel_type;
  Kind kind;
  int size;
};

constexpr std::array<DTypeFacts, 15> kDTypes{{
    {"bool", "bool", "uchar", Kind::boolean, 1},
    {"int8", "int8", "char", Kind::signed_integer, 1},
    {"int16", "int16", "short", Kind::signed_integer, 2},
    {"int32", "int32", "int", Kind::signed_integer, 4},
    {"int64", "int64", "long", Kind::signed_integer, 8},
    {"uint8", "uint8", "uchar", Kind::unsigned_integer, 1},
    {"uint16", "uint16", "ushort", Kind::unsigned_integer, 2},
    {"uint32", "uint32", "uint", Kind::unsigned_integer, 4},
    {"uint64", "uint64", "ulong", Kind::unsigned_integer, 8},
    {"float32", "float", "float", Kind::real, 4},
    {"float64", "double", "double", Kind::real, 8},
    {"complex64", "fcomplex", "float2", Kind::complex, 8},
    {"complex128", "dcomplex", "double2", Kind::complex, 16},
    {"logical", "logical", "int", Kind::boolean, 4},
    {"integer", "integer", "int", Kind::signed_integer, 4},
}};

const DTypeFacts& facts(DType dtype) { return kDTypes[static_cast<int>(dtype)]; }

// The width of the real type that NumPy takes to hold a type's values.
std::int64_t real_width(DType dtype, Dialect dialect) {
  if (is_floating(dtype)) return item_size(real_part_of(dtype));
  return dialect == Dialect::r || item_size(dtype) <= 2 ? 4 : 8;
}

}  // namespace

Kind kind_of(DType dtype) { return facts(dtype).kind; }
std::int64_t item_size(DType dtype) { return facts(dtype).size; }
const char* name_of(DType dtype) { return facts(dtype).name; }
const char* kernel_type(DType dtype) { return facts(dtype).kernel_type; }
const char* name_in(Dialect dialect, DType dtype) {
  return dialect == Dialect::r ? facts(dtype).r_name : facts(dtype).name;
}
const char* host_name_of(DType dtype) { return name_in(host().language, dtype); }

DType dtype_named(std::string_view name) {
  for (std::size_t i = 0; i < kDTypes.size(); ++i) {
    if (name == kDTypes[i].name || name == kDTypes[i].r_name) return static_cast<DType>(i);
  }
  throw TypeError(text("\"", name, "\" is not an element type"));
}

bool is_integer(DType dtype) {
  return kind_of(dtype) == Kind::signed_integer || kind_of(dtype) == Kind::unsigned_integer;
}
bool is_floating(DType dtype) { return kind_of(dtype) >= Kind::real; }
bool is_r_type(DType dtype) { return dtype >= DType::r_logical; }
bool needs_double(DType dtype) { return real_part_of(dtype) == DType::float64; }

DType real_part_of(DType dtype) {
  if (kind_of(dtype) != Kind::complex) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

DType promote(DType a, DType b, Dialect dialect) {
  if (a == b) return a;
  if (kind_of(a) > kind_of(b)) std::swap(a, b);
  if (is_floating(b)) {
    const bool wide = std::max(real_width(a, dialect), real_width(b, dialect)) == 8;
    if (kind_of(b) == Kind::real) return wide ? DType::float64 : DType::float32;
    return wide ? DType::complex128 : DType::complex64;
  }
  if (kind_of(a) == Kind::boolean) return kind_of(b) == Kind::boolean ? DType::r_logical : b;
  if (kind_of(a) == kind_of(b)) return item_size(a) > item_size(b) ? a : b;
  // Now a is signed and b is not.
  if (item_size(a) > item_size(b)) return a;
  if (b == DType::uint64) return DType::float64;
  return b == DType::uint8 ? DType::int16 : b == DType::uint16 ? DType::int32 : DType::int64;
}

}  // namespace gpula
