// Making, fetching, rearranging and indexing arrays. Positions count from 1 and axes from 0.

#include <algorithm>
#include <climits>
#include <cstring>

#include "binding.h"
#include "gpula/creation.hpp"
#include "gpula/indexing.hpp"
#include "gpula/random.hpp"
#include "gpula/stored.hpp"
#include "gpula/views.hpp"

namespace gpula::r {
namespace {

constexpr Order kOrder = Order::column_major;

SEXP plain_vector_for(DType dtype, std::int64_t length) {
  if (kind_of(dtype) == Kind::complex) return allocate(CPLXSXP, length);
  if (!is_r_type(dtype)) return allocate(REALSXP, length);
  return allocate(dtype == DType::r_logical ? LGLSXP : INTSXP, length);
}

Array subarray_of(Array array, const Shape& firsts, const Shape& counts) {
  for (int axis = 0; axis < array.rank(); ++axis) {
    array = slice(array, axis, firsts.at(axis) - 1, counts.at(axis));
  }
  return array;
}

std::int64_t length_of(const Shape& shape) {
  std::int64_t length = 1;
  for (const std::int64_t extent : shape) length *= extent;
  return length;
}

// Needs no device, so that a file can be read on any machine.
SEXP fetch_stored(const StoredArray& stored, const Shape& counts) {
  const std::int64_t length = length_of(counts);
  SEXP values = plain_vector_for(stored.dtype, length);
  const DType wanted = dtype_of_plain(values);
  const auto* from = static_cast<const char*>(stored.data);
  auto* to = static_cast<char*>(data_of_plain(values));
  for (std::int64_t i = 0; i < length; ++i) {
    std::int64_t offset = 0;
    std::int64_t rest = i;
    std::int64_t stride = item_size(stored.dtype);
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
      offset += rest % counts[axis] * stride;
      rest /= counts[axis];
      stride *= stored.shape[axis];
    }
    const Scalar value = Scalar(stored.dtype, from + offset).to(wanted);
    std::memcpy(to + i * item_size(wanted), value.data(), item_size(wanted));
  }
  return values;
}

// The leading `counts` along each axis, or everything. It takes no memory on the device.
SEXP fetch(SEXP object, const std::optional<Shape>& counts) {
  const auto within = [&](Shape shape) {
    for (std::size_t axis = 0; counts && axis < std::min(shape.size(), counts->size()); ++axis) {
      shape[axis] = std::min(shape[axis], (*counts)[axis]);
    }
    return shape;
  };
  if (const auto bytes = stored_bytes(object); !bytes.empty()) {
    const StoredArray stored = open_stored(bytes);
    return fetch_stored(stored, within(stored.shape));
  }
  Array array = array_of(object);
  if (counts) array = subarray_of(array, Shape(array.rank(), 1), within(array.shape()));
  const Rcpp::Shield<SEXP> values(plain_vector_for(array.dtype(), array.size()));
  download(array, data_of_plain(values), kOrder, dtype_of_plain(values));
  return values;
}

// Code in C can store any number in a logical, and R takes all but 0 and NA for TRUE.
SEXP canonical_logicals(SEXP values) {
  const auto* first = static_cast<const int*>(read_only_data(values));
  const int* last = first + XLENGTH(values);
  const auto is_canonical = [](int value) { return value == 0 || value == 1 || value == INT_MIN; };
  if (std::all_of(first, last, is_canonical)) return values;
  const Rcpp::Shield<SEXP> result(allocate(LGLSXP, XLENGTH(values)));
  std::transform(first, last, LOGICAL(result),
                 [&](int value) { return is_canonical(value) ? value : 1; });
  SHALLOW_DUPLICATE_ATTRIB(result, values);
  return result;
}

// Fails at once, before the host spends time or memory on what the device cannot hold.
void require_room(const Shape& shape, DType dtype, const Device& device) {
  empty(shape, dtype, device);
}

Array offsets_of(const Array& positions) {
  return elementwise("subtract", {astype(positions, DType::int64), 1});
}

// One index for each axis, shaped so that they broadcast to their outer product. NULL stands for a
// whole axis.
std::vector<Array> outer_offsets(const Array& array, const Rcpp::List& positions) {
  std::vector<Array> offsets;
  for (int axis = 0; axis < array.rank(); ++axis) {
    SEXP given = positions.at(axis);
    Shape shape(array.rank(), 1);
    const Array along =
        Rf_isNull(given) ? iota(array.extent(axis), array.device()) : offsets_of(array_of(given));
    shape[axis] = along.size();
    offsets.push_back(reshape(along, shape));
  }
  return offsets;
}

void define_creation(Routines& routines) {
  routines.define("upload", [](SEXP values, const Shape& shape, std::optional<DType> dtype,
                               const Device* device) {
    const DType given = dtype_of_plain(values);
    const DType stored = dtype ? *dtype : default_dtype(given, *device);
    if (ALTREP(values)) require_room(shape, stored, *device);
    return upload(read_only_data(values), shape, given, kOrder, *device, stored);
  });
  routines.define("require_room", [](const Shape& shape, const Array& like) {
    require_room(shape, like.dtype(), like.device());
  });
  routines.define("canonical_logicals", [](SEXP values) { return canonical_logicals(values); });
  routines.define("full", [](const Scalar& value, const Shape& shape, std::optional<DType> dtype,
                             const Device* device) {
    return full(shape, value, dtype ? *dtype : default_dtype(value.dtype(), *device), *device,
                kOrder);
  });
  routines.define(
      "random", [](const std::string& distribution, std::int64_t seed, const Shape& shape,
                   std::optional<DType> dtype, const Device* device) {
        Generator generator(seed);
        const DType real = dtype ? *dtype : default_dtype(DType::float64, *device);
        return distribution == "normal" ? generator.normal(shape, real, *device, kOrder)
                                        : generator.uniform(shape, real, *device, kOrder);
      });
  routines.define("random_integers", [](std::int64_t low, std::int64_t high, std::int64_t seed,
                                        const Shape& shape, const Device* device) {
    return Generator(seed).integers(low, high, shape, DType::r_integer, *device, kOrder);
  });
  routines.define("fetch", [](SEXP object, const std::optional<Shape>& counts) {
    return fetch(object, counts);
  });
  routines.define("is_stored", [](SEXP object) { return !stored_bytes(object).empty(); });
  routines.define("attribute_names", [](SEXP object) { return attribute_names(object); });
  routines.define("to_device",
                  [](const Array& array, const Device* to) { return to_device(array, *to); });
  routines.define("convert", [](const Array& array, DType dtype) { return astype(array, dtype); });
}

void define_rearrangement(Routines& routines) {
  routines.define("reshape", [](const Array& array, const Shape& shape) {
    return reshape(array, shape, kOrder);
  });
  routines.define("permute",
                  [](const Array& array, const Axes& axes) { return permute_axes(array, axes); });
  routines.define("broadcast", [](const Array& array, const Shape& shape) {
    return broadcast_to(array, shape);
  });
  routines.define("flip", [](const Array& array, int axis) { return flip(array, axis); });
  routines.define("diagonal", [](const Array& array) { return copy(diagonal(array)); });
  routines.define("tile",
                  [](const Array& array, const Shape& times) { return tile(array, times); });
  routines.define("concatenate", [](const std::vector<Array>& arrays, int axis) {
    return concatenate(arrays, axis, Dialect::r);
  });
}

void define_indexing(Routines& routines) {
  // A copy, so that a small subset does not keep a large array alive.
  routines.define("subarray", [](const Array& array, const Shape& firsts, const Shape& counts) {
    return copy(subarray_of(array, firsts, counts), kOrder);
  });
  routines.define("gather", [](const Array& array, const Rcpp::List& positions) {
    return gather(array, 0, outer_offsets(array, positions), OutOfRange::missing, kOrder);
  });
  routines.define("select", [](const Array& array, const Array& mask) {
    return masked_select(array, 0, mask, kOrder);
  });
  routines.define("with_subarray", [](const Array& array, const Shape& firsts, const Shape& counts,
                                      const Operand& value) {
    Array result = copy(array, kOrder);
    assign(subarray_of(result, firsts, counts), value);
    return result;
  });
  routines.define(
      "with_scattered", [](const Array& array, const Rcpp::List& positions, const Operand& value) {
        Array result = copy(array, kOrder);
        scatter(result, 0, outer_offsets(result, positions), value, OutOfRange::missing);
        return result;
      });
  routines.define("with_diagonal", [](const Array& array, const Operand& value) {
    Array result = copy(array, kOrder);
    assign(diagonal(result), value);
    return result;
  });
}

void define_writing_through(Routines& routines) {
  routines.define("forget_temporaries", [](SEXP object) { forget_temporaries(object); });
  routines.define("overwrite", [](SEXP object, const Operand& value) {
    assign(claim_for_writing(object), value);
  });
  routines.define("window", [](SEXP object, const Shape& firsts, const Shape& counts, bool flat) {
    const Array part = subarray_of(claim_for_writing(object), firsts, counts);
    const std::optional<Array> view = flat ? reshape_view(part, {part.size()}, kOrder) : part;
    if (view) return new_window(*view);
    throw ValueError("the columns of this block lie apart, so no vector can share them");
  });
}

}  // namespace

void define_arrays(Routines& routines) {
  define_creation(routines);
  define_rearrangement(routines);
  define_indexing(routines);
  define_writing_through(routines);
}

}  // namespace gpula::r
