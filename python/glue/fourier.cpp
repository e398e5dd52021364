#include "gpula/fourier.hpp"

#include "casters.hpp"

namespace gpula::python {

void bind_fourier(py::module_& module) {
  py::enum_<Direction>(module, "Direction")
      .value("forward", Direction::forward)
      .value("backward", Direction::backward);
  py::enum_<Normalisation>(module, "Normalisation")
      .value("backward", Normalisation::backward)
      .value("ortho", Normalisation::orthonormal)
      .value("forward", Normalisation::forward);
  py::enum_<Overlap>(module, "Overlap")
      .value("full", Overlap::full)
      .value("same", Overlap::same)
      .value("valid", Overlap::valid);
  module.def(
      "fourier_transform",
      [](const std::string& operation, const Array& a, Direction direction, bool is_real,
         const Axes& axes, const std::vector<std::optional<std::int64_t>>& lengths,
         Normalisation normalisation) {
        const FourierOptions options{operation, axes, lengths, normalisation};
        if (!is_real) return fourier_transform(a, direction, options);
        return direction == Direction::forward ? real_fourier_transform(a, options)
                                               : inverse_real_fourier_transform(a, options);
      },
      WithoutGil());
  module.def("fourier_tier", &fourier_tier);
  module.def("convolve", &convolve, WithoutGil());
  module.def("correlate", &correlate, WithoutGil());
}

}  // namespace gpula::python
