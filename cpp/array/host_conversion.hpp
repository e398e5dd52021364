#pragma once

#include "gpula/dtype.hpp"

namespace gpula {

/// Converts as `astype` does, for data on its way to or from a device.
void convert_on_host(const void* from, DType from_dtype, void* to, DType to_dtype,
                     std::int64_t count);

}  // namespace gpula
