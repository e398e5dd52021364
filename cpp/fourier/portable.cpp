#include <array>
#include <cmath>
#include <map>
#include <mutex>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "base/text.hpp"
#include "fourier/tiers.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"

namespace gpula {

namespace {

/// The elements that an item transforms in one pass, as two factors.
struct Radix {
  int first;
  int second;

  int size() const { return first * second; }
};

constexpr std::array<Radix, 11> kRadices{
    {{4, 4}, {4, 2}, {2, 2}, {2, 1}, {5, 5}, {5, 1}, {3, 3}, {3, 1}, {7, 1}, {11, 1}, {13, 1}}};

// Empty if the length has a larger prime factor.
std::vector<Radix> radices_of(std::int64_t length) {
  std::vector<Radix> radices;
  for (const Radix& radix : kRadices) {
    for (; length % radix.size() == 0; length /= radix.size()) radices.push_back(radix);
  }
  return length == 1 ? radices : std::vector<Radix>{};
}

const std::string& roots_of_unity(int count, DType complex_dtype) {
  static std::mutex mutex;
  static std::map<std::pair<int, DType>, std::string> known;
  const std::lock_guard lock(mutex);
  std::string& roots = known[{count, complex_dtype}];
  if (!roots.empty()) return roots;
  const char* separator = needs_double(complex_dtype) ? "," : "f,";
  for (int k = 0; k < count; ++k) {
    const long double angle = -2 * std::acos(-1.0L) * k / count;
    roots += text(std::hexfloat, static_cast<double>(std::cos(angle)), separator,
                  static_cast<double>(std::sin(angle)), separator);
  }
  return roots;
}

// Each of these takes the axes (outer, length, inner), dense from the start of their storage.

Array stockham(Array lines, Direction direction, double divisor) {
  const DType dtype = lines.dtype();
  const std::int64_t length = lines.extent(1);
  std::int64_t done = 1;
  for (const Radix& radix : radices_of(length)) {
    Program program = fourier_program("fourier/stockham.cl", dtype);
    program.define("FIRST", radix.first)
        .define("SECOND", radix.second)
        .define("ROOTS", roots_of_unity(radix.size(), dtype));
    const Array next = empty(lines.shape(), dtype, lines.device());
    const std::int64_t items = lines.size() / radix.size();
    Arguments arguments =
        Arguments::of(readable(lines), writable(next), items, length, lines.extent(2), done,
                      cl_int{direction == Direction::backward});
    done *= radix.size();
    const Scalar last_divisor = Scalar(done == length ? divisor : 1).to(real_part_of(dtype));
    arguments.add_bytes(last_divisor.data(), item_size(last_divisor.dtype()));
    Module(lines.device(), program)
        .kernel("stockham_pass")
        .launch_items(items, 50 * radix.size(), arguments);
    lines = next;
  }
  return lines;
}

// Since 2 j k = j^2 + k^2 - (k - j)^2, a transform is a convolution with a chirp.
Array bluestein(const Array& lines, Direction direction, double divisor) {
  const DType dtype = lines.dtype();
  const Device& device = lines.device();
  const std::int64_t length = lines.extent(1);
  std::int64_t padded = 1;
  while (padded < 2 * length - 1) padded *= 2;
  Array filter = empty({1, padded, 1}, dtype, device);
  Module(device, fourier_program("fourier/chirps.cl", dtype))
      .kernel("fill_filter")
      .launch_items(padded, 200, Arguments::of(writable(filter), padded, length));
  if (direction == Direction::backward) filter = elementwise("conj", {filter});
  const auto without_chirp = [&](const Array& values) {
    return elementwise("multiply", {values, elementwise("conj", {slice(filter, 1, 0, length)})});
  };

  Array work = empty({lines.extent(0), padded, lines.extent(2)}, dtype, device);
  assign(slice(work, 1, 0, length), without_chirp(lines));
  assign(slice(work, 1, length, padded - length), Scalar(0).to(dtype));
  work = stockham(std::move(work), Direction::forward, 1);
  const Array response = stockham(filter, Direction::forward, static_cast<double>(padded));
  assign(work, elementwise("multiply", {work, response}));
  work = stockham(std::move(work), Direction::backward, divisor);
  Array result = empty(lines.shape(), dtype, device);
  assign(result, without_chirp(slice(work, 1, 0, length)));
  return result;
}

Array whole_spectrum(const LineTransform& transform, const Array& half) {
  const std::int64_t terms = half.extent(1);
  const std::int64_t rest = transform.length - terms;
  Array whole = empty({transform.outer, transform.length, 1}, half.dtype(), half.device());
  assign(slice(whole, 1, 0, terms), half);
  assign(slice(whole, 1, terms, rest), elementwise("conj", {slice(half, 1, rest, rest, -1)}));
  return whole;
}

}  // namespace

Array portable_transform(const LineTransform& transform, const Array& input) {
  const BuildAhead ahead("fft", {&input},
                         [&](auto& like) { portable_transform(transform, like[0]); });
  const auto transformed = [&](Array lines) {
    const double divisor = transform.divides ? static_cast<double>(transform.length) : 1;
    return radices_of(transform.length).empty()
               ? bluestein(lines, transform.direction, divisor)
               : stockham(std::move(lines), transform.direction, divisor);
  };
  if (!transform.is_real) return transformed(input);
  const bool is_forward = transform.is_forward();
  const Array whole = transformed(is_forward ? astype(input, transform.complex_dtype)
                                             : whole_spectrum(transform, input));
  Array output = transform.new_output(input.device());
  assign(output, is_forward ? slice(whole, 1, 0, output.extent(1)) : complex_part(whole, 0));
  return output;
}

}  // namespace gpula
