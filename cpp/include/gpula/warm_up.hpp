#pragma once

#include "gpula/devices.hpp"
#include "gpula/dtype.hpp"

namespace gpula {

/// Builds and checks the kernels of the usual products, factorisations, reductions and sorts for
/// these types, or with none for the device's real types. It reports progress, and returns how many
/// programs were not in the disk cache yet.
std::int64_t warm_up(const Device& device, std::vector<DType> dtypes = {});

/// From now on, when a GPU is opened and the disk cache lacks its likeliest programs, spare
/// processors start building them, unless `GPULA_WARM_UP` is 0. Call it once, after `set_host`.
void warm_up_when_opened();

}  // namespace gpula
