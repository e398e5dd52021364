#include "factor/stacks.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "device/progress.hpp"
#include "gemm/gemm.hpp"
#include "gpula/creation.hpp"
#include "gpula/reductions.hpp"

namespace gpula {

DType working_dtype(std::string_view operation, const Array& array) {
  if (kind_of(array.dtype()) == Kind::complex) {
    throw TypeError(text(operation,
                         ": complex numbers are not supported on a device here. Fetch "
                         "the matrix, or work with its real and imaginary parts."));
  }
  return is_floating(array.dtype()) ? array.dtype() : default_dtype(DType::float64, array.device());
}

Shape leading_shape(std::string_view operation, const Array& array) {
  if (array.rank() < 2) {
    throw LinAlgError(text(operation, ": ", array.rank(),
                           "-dimensional array given. Array must be at least two-dimensional."));
  }
  return {array.shape().begin(), array.shape().end() - 2};
}

Array to_stack(std::string_view operation, const Array& array) {
  const std::int64_t count = element_count(leading_shape(operation, array));
  constexpr std::int64_t kLongestSide = 2'000'000'000;
  if (std::max(array.extent(-2), array.extent(-1)) > kLongestSide) {
    throw ValueError(text(operation, ": a matrix of ", describe(array.shape()), " has a side over ",
                          kLongestSide, ". Work on it in parts."));
  }
  return reshape(as_type(array, working_dtype(operation, array)),
                 {count, array.extent(-2), array.extent(-1)});
}

Array from_stack(const Array& stack, Shape leading) {
  leading.insert(leading.end(), stack.shape().begin() + 1, stack.shape().end());
  return reshape(stack, leading);
}

System System::of(std::string_view operation, const Array& a, const Array& b) {
  require_same_device(operation, a, b);
  const Array columns = b.rank() == 1 ? expand_axis(b, 1) : b;
  const Shape leading =
      broadcast_shapes(leading_shape(operation, a), leading_shape(operation, columns), operation);
  if (a.extent(-2) != columns.extent(-2)) {
    throw ValueError(text(operation, ": 'b' (", describe(b.shape()),
                          ") must be compatible with 'a' (", describe(a.shape()),
                          "): they need the same number of rows"));
  }
  const DType dtype = promote(working_dtype(operation, a), working_dtype(operation, b));
  const auto stacked = [&](const Array& matrices) {
    Shape shape = leading;
    shape.insert(shape.end(), {matrices.extent(-2), matrices.extent(-1)});
    return to_stack(operation, broadcast_to(as_type(matrices, dtype), shape));
  };
  return {stacked(a), stacked(columns), leading, b.rank() == 1};
}

Array System::result(const Array& x) const {
  return from_stack(b_is_vector ? select(x, 2, 0) : x, leading);
}

void require_square(std::string_view operation, const Array& matrices) {
  leading_shape(operation, matrices);
  if (matrices.extent(-2) == matrices.extent(-1)) return;
  throw LinAlgError(text(operation, ": ",
                         in_host_language("'a' must be a square matrix",
                                          "Last 2 dimensions of the array must be square"),
                         ", not ", describe(matrices.shape())));
}

void require_one_matrix(std::string_view operation, const Array& array) {
  if (array.rank() == 2) return;
  throw LinAlgError(
      text(operation, " takes one matrix, not an array of shape ", describe(array.shape())));
}

bool is_all_finite(const Array& array) {
  return item(reduce(Reduction::all, elementwise("isfinite", {array}))).integer() != 0;
}

void require_finite(std::string_view complaint, const Array& array) {
  if (is_all_finite(array)) return;
  throw LinAlgError(text(complaint, ": the matrix holds ",
                         in_host_language("NA, NaN or Inf", "NaN or infinity"),
                         ". Remove or replace those values."));
}

Array block(const Array& stack, std::int64_t row, std::int64_t rows, std::int64_t column,
            std::int64_t columns) {
  return {stack.storage(),
          stack.dtype(),
          {stack.extent(0), rows, columns},
          stack.strides(),
          stack.offset() + row * stack.stride(1) + column * stack.stride(2)};
}

Array new_stack(const Array& like, std::int64_t rows, std::int64_t columns) {
  return turned(empty({like.extent(0), columns, rows}, like.dtype(), like.device()));
}

Array zero_stack(const Array& like, std::int64_t rows, std::int64_t columns) {
  return turned(full({like.extent(0), columns, rows}, 0, like.dtype(), like.device()));
}

Array identity_stack(const Array& like, std::int64_t rows, std::int64_t columns) {
  Array identity = zero_stack(like, rows, columns);
  assign(diagonal(identity), 1);
  return identity;
}

Array working_copy(Array stack) {
  Array copied = new_stack(stack, stack.extent(1), stack.extent(2));
  assign(copied, std::move(stack));
  return copied;
}

Array binary_scale(const Array& array, const Axes& axes) {
  const bool wide = array.dtype() == DType::float64;
  ReduceOptions options;
  options.axes = axes;
  options.keep_axes = true;
  const Array largest = reduce(Reduction::max, elementwise("abs", {array}), options);
  const Array bits = reinterpret(largest, wide ? DType::int64 : DType::int32);
  const std::int64_t exponent = wide ? std::int64_t{0x7FF} << 52 : 0xFF << 23;
  const Array power = reinterpret(elementwise("bitwise_and", {bits, exponent}), array.dtype());
  return elementwise("maximum", {power, wide ? DBL_MIN : double{FLT_MIN}});
}

double machine_epsilon(DType dtype) { return dtype == DType::float64 ? DBL_EPSILON : FLT_EPSILON; }

Array send(const std::vector<double>& values, const Shape& shape, const Array& like) {
  return upload(values.data(), shape, DType::float64, Order::row_major, like.device(),
                like.dtype());
}

Array send(const std::vector<std::int64_t>& values, const Shape& shape, const Array& like) {
  return upload(values.data(), shape, DType::int64, Order::row_major, like.device());
}

void multiply_add(const Array& c, const Array& a, const Array& b, double alpha, double beta,
                  bool symmetric) {
  if (c.size() == 0) return;
  if (c.stride(1) == 1) return gemm({a, b, c, alpha, beta, symmetric});
  gemm({turned(b), turned(a), turned(c), alpha, beta, symmetric});
}

void factor_by_panels(const char* task, const Array& a, std::int64_t width, std::int64_t panel,
                      const std::function<void(std::int64_t, std::int64_t)>& factor,
                      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& update) {
  const auto total = static_cast<double>(width);
  Progress progress(context_of(a), task, static_cast<double>(a.size()) * total);
  for (std::int64_t first = 0; first < width; first += panel) {
    const std::int64_t done = std::min(first + panel, width);
    factor(first, done - first);
    if (done == width) break;
    // As in a binary counter: a finished run of columns updates a run as long, or all the rest.
    const std::int64_t run = std::min(done & -done, kBlock);
    update(done - run, run, run == kBlock ? width : std::min(done + run, width));
    progress.reach(1 - std::pow(1 - static_cast<double>(done) / total, 3));
  }
}

std::int64_t column_group(const Array& stack) {
  const Device& device = stack.device();
  const auto fits = [&](std::int64_t group) {
    return group <= std::min(device.max_group_size, device.max_item_sizes[0]) &&
           (group + 8) * kLeaf * item_size(stack.dtype()) <= device.local_memory_bytes;
  };
  std::int64_t group = stack.extent(1) > 2048 ? 1024 : stack.extent(1) > 64 ? 256 : 64;
  while (group > 1 && !fits(group)) group /= 2;
  return group;
}

std::int64_t panel_width(const Array& stack) {
  const std::int64_t units = stack.device().multiprocessors / stack.extent(0);
  return units >= 96 ? 128 : units >= 32 ? 64 : units >= 1 ? 32 : 16;
}

StackProgram::StackProgram(std::string_view file, const Array& like, std::int64_t group)
    : context_(context_of(like)),
      program_(file),
      dtype_(like.dtype()),
      group_(like.device().type == DeviceType::cpu ? 1
             : group > 256                         ? group
                           : std::min(group, usual_group_size(like.device()))) {
  program_.define("T", kernel_type(dtype_)).define("GROUP", group_);
  program_.define("SIDE", kSide).define("LEAF", kLeaf);
}

StackProgram& StackProgram::define(std::string_view name, std::int64_t value) {
  program_.define(name, value);
  return *this;
}

void StackProgram::add(Arguments& arguments, const Array& array, bool written) {
  arguments.add(written ? writable(array) : readable(array));
  if (array.rank() != 3) return;
  arguments.add(std::array{array.offset(), array.stride(0), array.stride(1), array.stride(2)});
}

void StackProgram::add(Arguments& arguments, const Scalar& value) const {
  arguments.add_bytes(value.to(dtype_).data(), item_size(dtype_));
}

}  // namespace gpula
