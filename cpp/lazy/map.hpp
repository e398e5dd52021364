#pragma once

#include "lazy/fusion.hpp"

namespace gpula {

/// Launches the kernel that stores every element of a fused value of `shape`.
void run_map(const Fusion& fusion, const Shape& shape, const std::shared_ptr<Buffer>& out,
             std::int64_t offset, const Strides& strides,
             Interruptible interruptible = Interruptible::yes);

}  // namespace gpula
