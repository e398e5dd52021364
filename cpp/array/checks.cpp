#include <algorithm>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/doubles.hpp"

namespace gpula {

int checked_axis(std::string_view operation, int axis, int rank) {
  if (axis < -rank || axis >= rank) {
    throw AxisError(
        text(operation, ": axis ", axis, " is out of bounds for an array of dimension ", rank));
  }
  return axis < 0 ? axis + rank : axis;
}

Axes checked_axes(std::string_view operation, const Axes& axes, int rank) {
  Axes checked;
  for (const int axis : axes) {
    checked.push_back(checked_axis(operation, axis, rank));
    if (std::count(checked.begin(), checked.end(), checked.back()) > 1) {
      throw ValueError(text(operation, ": axis ", checked.back(), " is given twice"));
    }
  }
  return checked;
}

void require_same_device(std::string_view operation, const Array& a, const Array& b) {
  if (&a.device() == &b.device()) return;
  throw ValueError(text(operation, ": the arrays are on different devices, ", a.device().id,
                        " and ", b.device().id, ". Move one with ",
                        in_host_language("toDevice(x, device).", "x.to_device(device).")));
}

void require_dtype_support(std::string_view operation, DType dtype, const Device& device) {
  if (device.has_double || !needs_double(dtype)) return;
  throw TypeError(text(operation, " cannot be of type ", host_name_of(dtype), " on ", device.id,
                       ", which has no double precision. Use ",
                       host_name_of(dtype == DType::float64 ? DType::float32 : DType::complex64),
                       ". For doubles, ", how_to_get_doubles(device), "."));
}

void require_distinct_elements(std::string_view operation, const Array& target) {
  for (int axis = 0; axis < target.rank() && target.size() > 0; ++axis) {
    if (target.extent(axis) > 1 && target.stride(axis) == 0) {
      throw ValueError(text(operation, ": the destination is a broadcast view, and so read-only. ",
                            "Write to a copy."));
    }
  }
}

void require_valid_shape(std::string_view operation, const Shape& shape) {
  if (shape.size() > kMaxRank) {
    throw ValueError(text(operation, " can have at most ", kMaxRank, " axes, not ", shape.size()));
  }
  double count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) {
      throw ValueError(text(operation, " cannot have negative dimensions: ", describe(shape)));
    }
    count *= static_cast<double>(std::max<std::int64_t>(extent, 1));
  }
  // Leaves room for 16 bytes to an element.
  if (count >= 0x1p59) {
    throw MemoryError(
        text(operation, " of shape ", describe(shape), " does not fit on any device"));
  }
}

}  // namespace gpula
