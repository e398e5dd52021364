#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"
#include "discovery/profile.hpp"
#include "fourier/tiers.hpp"
#include "fourier/vkfft.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"
#include "os/os.hpp"

namespace gpula {

namespace {

DType complex_form_of(DType dtype) {
  return needs_double(dtype) ? DType::complex128 : DType::complex64;
}

// Unless a tier is forced, VkFFT serves only what is `suited` to it.
bool uses_vkfft(const Device& device, bool is_suited = true) {
  const std::string forced = os::environment("GPULA_FFT").value_or("");
  if (forced.empty()) return is_suited && has_vkfft() && is_real_gpu(device);
  if (forced != "vkfft" && forced != "portable") {
    throw ValueError(
        text("GPULA_FFT is \"", forced, "\"; set it to vkfft or portable, or unset it"));
  }
  if (forced == "portable" || has_vkfft()) return forced == "vkfft";
  throw DeviceError(
      "GPULA_FFT is vkfft, but this gpula was built without VkFFT 1.3.4. Unset it, or "
      "install again with GPULA_VKFFT set to the folder that holds vkFFT.h.");
}

// Each shape's plan costs builds, which a loop over short signals of many lengths would never
// repay.
bool is_worth_a_plan(const LineTransform& lines, const Device& device) {
  const bool is_long_power_of_two = lines.length > 256 && (lines.length & (lines.length - 1)) == 0;
  const bool is_large = lines.outer * lines.length * lines.inner >= 1 << 14;
  return uses_vkfft(device, is_large || is_long_power_of_two);
}

enum class Signal : std::uint8_t { complex, real };

/// An array on its way through the transforms of its axes, which are put in the order of its
/// memory.
class AxisTransforms {
 public:
  AxisTransforms(const Array& a, Direction direction, Signal signal, const FourierOptions& options)
      : direction_(direction),
        signal_(signal),
        normalisation_(options.normalisation),
        complex_dtype_(complex_form_of(factor_dtype(a))),
        order_(a.rank()),
        data_(a) {
    read_axes(a, options);
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_sort(order_.begin(), order_.end(), [&](int first, int second) {
      return std::abs(a.stride(first)) > std::abs(a.stride(second));
    });
    if (signal == Signal::real) {
      const auto halved = std::find(order_.begin(), order_.end(), axes_.back());
      std::rotate(halved, halved + 1, order_.end());
    }
    data_ = permute_axes(a, order_);
  }

  Array result() && {
    // In NumPy's order, which matters if an axis is named twice.
    const bool ends_real = signal_ == Signal::real && direction_ == Direction::backward;
    for (std::size_t done = 0; done < axes_.size(); ++done) {
      const std::size_t next = ends_real ? done : axes_.size() - 1 - done;
      transform(place_of(axes_[next]), lengths_[next],
                signal_ == Signal::real && next + 1 == axes_.size());
    }
    if (!is_private_) data_ = astype(data_, complex_dtype_);
    if (scale_ != 1) data_ = elementwise("multiply", {data_, scale_});
    Axes back(order_.size());
    for (std::size_t axis = 0; axis < back.size(); ++axis)
      back[axis] = place_of(static_cast<int>(axis));
    return permute_axes(data_, back);
  }

 private:
  void read_axes(const Array& a, const FourierOptions& options) {
    const std::string& name = options.operation;
    if (!options.lengths.empty() && options.lengths.size() != options.axes.size()) {
      throw ValueError(text(name, ": there are ", options.lengths.size(), " lengths for ",
                            options.axes.size(), " axes. Give one length for each axis."));
    }
    if (signal_ == Signal::real && options.axes.empty()) {
      throw IndexError(name + ": a real transform needs at least one axis");
    }
    for (std::size_t i = 0; i < options.axes.size(); ++i) {
      axes_.push_back(checked_axis(name, options.axes[i], a.rank()));
      const std::int64_t extent = a.extent(axes_[i]);
      const bool is_half = signal_ == Signal::real && direction_ == Direction::backward &&
                           i + 1 == options.axes.size();
      const std::int64_t usual = is_half ? 2 * (extent - 1) : extent;
      lengths_.push_back(options.lengths.empty() ? usual : options.lengths[i].value_or(usual));
      if (lengths_[i] >= 1) continue;
      throw ValueError(text(name, ": Invalid number of FFT data points (", lengths_[i],
                            ") specified, for axis ", axes_[i], " of shape ", describe(a.shape()),
                            ". A transform needs at least 1."));
    }
  }

  int place_of(int axis) const {
    return static_cast<int>(std::find(order_.begin(), order_.end(), axis) - order_.begin());
  }

  // Leaves the data dense from the start of its storage, in this type and with this extent.
  void prepare(int axis, std::int64_t extent, DType dtype, bool will_be_written) {
    if (data_.extent(axis) == extent && data_.dtype() == dtype && data_.offset() == 0 &&
        data_.is_contiguous(Order::row_major) && (is_private_ || !will_be_written)) {
      return;
    }
    Shape shape = data_.shape();
    const std::int64_t kept = std::min(extent, shape[axis]);
    shape[axis] = extent;
    const Array dense = empty(shape, dtype, data_.device());
    assign(slice(dense, axis, 0, kept), slice(data_, axis, 0, kept));
    if (kept < extent) assign(slice(dense, axis, kept, extent - kept), Scalar(0).to(dtype));
    data_ = dense;
    is_private_ = true;
  }

  // The spectrum of a real signal is real at both ends, and NumPy ignores what else is there.
  void clear_imaginary_ends(std::int64_t length) const {
    const bool has_last = length % 2 == 0;
    assign(complex_part(slice(data_, -1, 0, has_last ? 2 : 1, has_last ? length / 2 : 1), 1), 0);
  }

  void transform(int axis, std::int64_t length, bool is_real) {
    const bool is_forward = direction_ == Direction::forward;
    const DType signal_dtype = is_real ? real_part_of(complex_dtype_) : complex_dtype_;
    const std::int64_t terms = is_real ? length / 2 + 1 : length;
    const bool ends_real = is_real && !is_forward;
    prepare(axis, is_forward ? length : terms, is_forward ? signal_dtype : complex_dtype_,
            ends_real);
    if (normalisation_ == Normalisation::orthonormal) scale_ /= std::sqrt(length);
    if (normalisation_ == Normalisation::forward && is_forward)
      scale_ /= static_cast<double>(length);

    Shape shape = data_.shape();
    shape[axis] = is_forward ? terms : length;
    const DType dtype = is_forward ? complex_dtype_ : signal_dtype;
    if (data_.size() == 0) {
      data_ = empty(shape, dtype, data_.device());
    } else if (length == 1) {
      data_ = astype(ends_real ? complex_part(data_, 0) : data_, dtype);
    } else {
      if (ends_real) clear_imaginary_ends(length);
      const std::int64_t outer = element_count({shape.begin(), shape.begin() + axis});
      const std::int64_t inner = element_count({shape.begin() + axis + 1, shape.end()});
      const bool divides = !is_forward && normalisation_ == Normalisation::backward;
      const LineTransform lines{direction_, is_real, divides, complex_dtype_, outer, length, inner};
      const Array input = reshape(data_, {outer, data_.extent(axis), inner});
      std::optional<Array> output;
      if (is_worth_a_plan(lines, input.device())) output = planned_transform(lines, input);
      data_ = reshape(output ? *output : portable_transform(lines, input), shape);
    }
    is_private_ = true;
  }

  Direction direction_;
  Signal signal_;
  Normalisation normalisation_;
  DType complex_dtype_;
  Axes axes_;
  Shape lengths_;
  /// The caller's axes, from the slowest in memory.
  Axes order_;
  Array data_;
  /// Whether the caller cannot see `data_`.
  bool is_private_ = false;
  /// What is left to multiply by.
  double scale_ = 1;
};

}  // namespace

Array LineTransform::new_signal(const Device& device) const {
  return empty({outer, length, inner}, is_real ? real_part_of(complex_dtype) : complex_dtype,
               device);
}

Array LineTransform::new_spectrum(const Device& device) const {
  return empty({outer, is_real ? length / 2 + 1 : length, inner}, complex_dtype, device);
}

Program fourier_program(std::string_view file, DType complex_dtype) {
  return Program(file)
      .define("T", kernel_type(complex_dtype))
      .define("REAL", kernel_type(real_part_of(complex_dtype)));
}

Array fourier_transform(const Array& a, Direction direction, const FourierOptions& options) {
  return AxisTransforms(a, direction, Signal::complex, options).result();
}

Array real_fourier_transform(const Array& a, const FourierOptions& options) {
  if (kind_of(a.dtype()) == Kind::complex) {
    throw TypeError(text(options.operation, " takes real numbers, not ", host_name_of(a.dtype()),
                         ". Take their real parts, or use the complex transform."));
  }
  return AxisTransforms(a, Direction::forward, Signal::real, options).result();
}

Array inverse_real_fourier_transform(const Array& a, const FourierOptions& options) {
  return AxisTransforms(a, Direction::backward, Signal::real, options).result();
}

std::string fourier_tier(const Device& device) { return uses_vkfft(device) ? "vkfft" : "portable"; }

}  // namespace gpula
