// Making, fetching, rearranging and indexing arrays. Positions count from 1 and axes from 0.

#include <algorithm>

#include "gpula/creation.hpp"
#include "gpula/indexing.hpp"
#include "gpula/random.hpp"
#include "gpula/views.hpp"
#include "handle.h"

namespace gpula::r {
namespace {

constexpr Order kOrder = Order::column_major;

Array subarray_of(Array array, const Shape& firsts, const Shape& counts) {
  for (int axis = 0; axis < array.rank(); ++axis) {
    array = slice(array, axis, firsts.at(axis) - 1, counts.at(axis));
  }
  return array;
}

// The leading `counts` along each axis, of values in R's order.
void copy_corner(const char* from, const Shape& extent, const Shape& counts, std::int64_t size,
                 char* to) {
  const std::int64_t length = length_of(counts);
  if (counts == extent) return void(std::copy_n(from, length * size, to));
  for (std::int64_t i = 0; i < length; ++i) {
    std::int64_t offset = 0;
    std::int64_t rest = i;
    std::int64_t stride = size;
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
      offset += rest % counts[axis] * stride;
      rest /= counts[axis];
      stride *= extent[axis];
    }
    std::copy_n(from + offset, size, to + i * size);
  }
}

// The leading `counts` along each axis, or everything. It takes no memory on the device, and values
// that are on the host need no device.
SEXP fetch(SEXP object, const std::optional<Shape>& counts) {
  const bool on_device = is_on_device(object);
  const Shape extent = extent_of(object);
  Shape wanted = extent;
  for (std::size_t axis = 0; counts && axis < std::min(extent.size(), counts->size()); ++axis) {
    wanted[axis] = std::min(extent[axis], (*counts)[axis]);
  }
  const std::int64_t size = item_size(plain_dtype(dtype_of(object)));
  if (on_device) {
    notice_download(length_of(wanted) * size);
    const Array array = array_of(object);
    return downloaded(counts ? subarray_of(array, Shape(extent.size(), 1), wanted) : array);
  }
  SEXP vector = TYPEOF(object) == S4SXP ? Rf_getAttrib(object, Rf_install("handle")) : object;
  if (XLENGTH(vector) != length_of(extent)) {
    throw ValueError("the stored array is damaged: its size does not match its shape");
  }
  const Rcpp::Shield<SEXP> values(allocate(TYPEOF(vector), length_of(wanted)));
  Handle* handle = find_handle(vector);
  const void* data = handle ? handle->host_copy().data() : read_only_data(vector);
  copy_corner(static_cast<const char*>(data), extent, wanted, size,
              static_cast<char*>(data_of_plain(values)));
  return values;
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
  routines.define("sequence", [](std::int64_t length, const Device* device) {
    return astype(elementwise("add", {iota(length, *device), 1}), DType::r_integer);
  });
  routines.define("random_integers", [](std::int64_t low, std::int64_t high, std::int64_t seed,
                                        const Shape& shape, const Device* device) {
    return Generator(seed).integers(low, high, shape, DType::r_integer, *device, kOrder);
  });
  routines.define("fetch", [](SEXP object, const std::optional<Shape>& counts) {
    return fetch(object, counts);
  });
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
  // These two write in place.
  routines.define("assign_subarray",
                  [](const Array& array, const Shape& firsts, const Shape& counts,
                     const Operand& value) { assign(subarray_of(array, firsts, counts), value); });
  routines.define("scatter",
                  [](const Array& array, const Rcpp::List& positions, const Operand& value) {
                    scatter(array, 0, outer_offsets(array, positions), value, OutOfRange::missing);
                  });
  routines.define("with_diagonal", [](const Array& array, const Operand& value) {
    Array result = copy(array, kOrder);
    assign(diagonal(result), value);
    return result;
  });
}

void define_writing_through(Routines& routines) {
  routines.define("forget_temporaries", [](SEXP object) { forget_temporaries(object); });
  routines.define("may_assign_in_place", [](SEXP object, SEXP arguments) {
    return may_assign_in_place(object, arguments);
  });
  routines.define("overwrite", [](SEXP object, const Operand& value) {
    write_in_place({object}, [&](const std::vector<Array>& arrays) { assign(arrays[0], value); });
  });
  routines.define("window", [](SEXP object, const Shape& firsts, const Shape& counts, bool flat) {
    return new_window(object, [&](const Array& whole) {
      const Array part = subarray_of(whole, firsts, counts);
      const std::optional<Array> view = flat ? reshape_view(part, {part.size()}, kOrder) : part;
      if (view) return *view;
      throw ValueError("the columns of this block lie apart, so no vector can share them");
    });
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
