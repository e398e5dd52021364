#include "gpula/fourier.hpp"

#include <numeric>

#include "binding.h"

namespace gpula::r {

void define_fourier(Routines& routines) {
  // Along the first `count` axes. R divides in neither direction.
  routines.define("fourier_transform", [](const Array& array, int count, bool inverse) {
    FourierOptions options;
    options.axes.resize(count);
    std::iota(options.axes.begin(), options.axes.end(), 0);
    if (!inverse) return fourier_transform(array, Direction::forward, options);
    options.normalisation = Normalisation::forward;
    return fourier_transform(array, Direction::backward, options);
  });
}

}  // namespace gpula::r
