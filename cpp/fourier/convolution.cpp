#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/fourier.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"

namespace gpula {

namespace {

/// `count` terms, from `first` on, of the convolution of two contiguous vectors of one type.
struct Convolution {
  Array longer;
  Array shorter;
  std::int64_t first;
  std::int64_t count;

  const Device& device() const { return longer.device(); }
  DType dtype() const { return longer.dtype(); }
};

// The most elements of the shorter vector for one work-group, which a launch cannot cut.
constexpr std::int64_t kMostTaps = 1 << 16;
constexpr std::int64_t kTermsToAnItem = 8;

Kernel convolution_kernel(const Device& device, DType dtype) {
  Program program("fourier/convolve.cl");
  // Narrow and signed integers wrap as unsigned ones do, with no undefined overflow.
  const DType summed = dtype == DType::int32   ? DType::uint32
                       : dtype == DType::int64 ? DType::uint64
                                               : dtype;
  program.define("T", kernel_type(summed))
      .define("REAL", kernel_type(real_part_of(summed)))
      .define("COMPLEX", kind_of(dtype) == Kind::complex)
      .define("BOOLEAN", dtype == DType::boolean)
      .define("BATCH", kTermsToAnItem);
  return Module(device, program, group_size_for(device)).kernel("convolve");
}

// Fills `out`, whose rows are partial sums, but for the terms that are `settled`.
void sum_products(const Convolution& c, const Array& out, const std::optional<Array>& settled) {
  const Kernel kernel = convolution_kernel(c.device(), c.dtype());
  const std::int64_t tile = kernel.group_size() * kTermsToAnItem;
  const std::int64_t parts = out.size() / c.count;
  const std::int64_t taps = std::min(kMostTaps, ceil_div(c.shorter.size(), parts));
  Work work(ceil_div(c.count, tile) * parts, std::min(tile, c.count) * taps);
  work.is_even = !settled;
  for (std::int64_t tap = 0; tap < c.shorter.size(); tap += parts * taps) {
    kernel.launch(
        work,
        Arguments::of(readable(c.longer), c.longer.offset(), c.longer.size(), readable(c.shorter),
                      c.shorter.offset(), c.shorter.size(), writable(out), c.first, c.count, tap,
                      taps, readable(settled.value_or(c.longer)), cl_int{settled.has_value()}));
  }
}

Array convolve_directly(const Convolution& c) {
  // Few terms cannot fill a device, so their sums are shared out as well.
  const std::int64_t tiles = ceil_div(c.count, group_size_for(c.device()) * kTermsToAnItem);
  const std::int64_t parts = std::clamp<std::int64_t>(8 * c.device().multiprocessors / tiles, 1,
                                                      ceil_div(c.shorter.size(), 512));
  const Array out = empty({parts, c.count}, c.dtype(), c.device());
  sum_products(c, out, std::nullopt);
  return parts == 1 ? select(out, 0, 0)
                    : reduce(Reduction::sum, out, {Axes{0}, false, false, c.dtype()});
}

// Few lengths are used, since each needs plans of its own.
std::int64_t transform_length(const Convolution& c) {
  const std::int64_t terms = c.longer.size() + c.shorter.size() - 1;
  // What wraps round must miss the terms that are wanted.
  const std::int64_t least = std::max(terms - c.first, c.first + c.count);
  std::int64_t length = 4;
  while (length < least) length *= 2;
  return length / 4 * 3 >= least ? length / 4 * 3 : length;
}

bool pays_to_transform(const Convolution& c) {
  if (!is_floating(c.dtype()) && !c.device().has_double) return false;
  const double products = static_cast<double>(c.count) * static_cast<double>(c.shorter.size());
  const double launches = c.device().type == DeviceType::cpu ? 0 : 2e9;
  return products > 600 * static_cast<double>(transform_length(c)) + launches;
}

// Row 0 is the convolution of the values in `dtype`, and row 1 that of their magnitudes.
Array convolve_with_magnitudes(const Convolution& c, DType dtype) {
  const std::int64_t length = transform_length(c);
  const bool is_complex = kind_of(dtype) == Kind::complex;
  const auto spectra = [&](const Array& vector) {
    const Array rows = full({2, length}, Scalar(0).to(dtype), dtype, c.device());
    const Array head = slice(rows, 1, 0, vector.size());
    assign(select(head, 0, 0), vector);
    assign(select(head, 0, 1), elementwise("abs", {astype(vector, dtype)}));
    return is_complex ? fourier_transform(rows, Direction::forward) : real_fourier_transform(rows);
  };
  const Array product = elementwise("multiply", {spectra(c.longer), spectra(c.shorter)});
  return is_complex ? fourier_transform(product, Direction::backward)
                    : inverse_real_fourier_transform(product);
}

bool are_whole_numbers(const Array& vector) {
  if (!is_floating(vector.dtype())) return true;
  const Array same = elementwise("equal", {vector, elementwise("round", {vector})});
  return item(reduce(Reduction::all, same)).integer() != 0;
}

// A transform's error is much the same in every term, while a direct sum's is relative to the sum
// of its own products' magnitudes. So terms where that is small are summed directly after all.
Array convolve_by_transforms(const Convolution& c) {
  const bool is_whole = are_whole_numbers(c.shorter) && are_whole_numbers(c.longer);
  DType dtype = is_floating(c.dtype()) ? c.dtype() : DType::float64;
  if (is_whole && c.device().has_double) dtype = promote(dtype, DType::float64);
  const Array found = convolve_with_magnitudes(c, dtype);
  const Array all_magnitudes = elementwise("abs", {select(found, 0, 1)});
  const double largest = item(reduce(Reduction::max, all_magnitudes)).real();
  const DType real = real_part_of(dtype);
  // NaN, an infinity, or spectra whose product left the range.
  if (!(largest > smallest_safe(real) && largest < 1 / smallest_safe(real)))
    return convolve_directly(c);

  const Array terms = slice(select(found, 0, 0), 0, c.first, c.count);
  if (is_whole && 256 * machine_epsilon(real) * largest < 0.5) {
    // Adding zero leaves no negative zero.
    Array whole = elementwise("add", {elementwise("round", {terms}), 0});
    return astype(is_floating(c.dtype()) ? whole : astype(whole, DType::int64), c.dtype());
  }
  if (!is_floating(c.dtype())) return convolve_directly(c);
  const double least = largest / (needs_double(dtype) ? 4096 : 64);
  Array out = astype(terms, c.dtype());
  sum_products(c, out, elementwise("greater", {slice(all_magnitudes, 0, c.first, c.count), least}));
  return out;
}

Array convolution_terms(const char* name, const Array& a, const Array& v, Overlap overlap,
                        bool correlates) {
  require_same_device(name, a, v);
  for (const Array& vector : {a, v}) {
    if (vector.rank() == 1 && vector.size() > 0) continue;
    throw ValueError(text(name, " takes vectors that are not empty, not shapes ",
                          describe(a.shape()), " and ", describe(v.shape())));
  }
  const DType dtype = default_dtype(promote(a.dtype(), v.dtype()), a.device());
  const bool is_narrow = is_integer(dtype) && item_size(dtype) < 4;
  const DType summed = is_narrow ? DType::int32 : dtype;
  const auto prepared = [&](const Array& vector) {
    return contiguous(vector.dtype() == summed ? vector : astype(vector, summed));
  };
  Array second = correlates ? flip(v, 0) : v;
  if (correlates && kind_of(v.dtype()) == Kind::complex) second = elementwise("conj", {second});
  const bool is_swapped = v.size() > a.size();
  Convolution c{prepared(is_swapped ? second : a), prepared(is_swapped ? a : second), 0, 0};
  const std::int64_t n = c.longer.size();
  const std::int64_t m = c.shorter.size();
  c.count = overlap == Overlap::full ? n + m - 1 : overlap == Overlap::same ? n : n - m + 1;
  // Where the middle is not whole, NumPy's correlate rounds up if it has swapped the vectors.
  c.first = (n + m - 1 - c.count + (correlates && is_swapped ? 1 : 0)) / 2;
  const Array terms = pays_to_transform(c) ? convolve_by_transforms(c) : convolve_directly(c);
  return is_narrow ? astype(terms, dtype) : terms;
}

}  // namespace

Array convolve(const Array& a, const Array& v, Overlap overlap) {
  return convolution_terms("convolve", a, v, overlap, false);
}

Array correlate(const Array& a, const Array& v, Overlap overlap) {
  return convolution_terms("correlate", a, v, overlap, true);
}

}  // namespace gpula
