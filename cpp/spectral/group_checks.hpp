#pragma once

#include "device/group_check.hpp"
#include "gpula/dtype.hpp"

namespace gpula {

enum class SpectralFamily : std::uint8_t { jacobi, multisection, divide_and_conquer };

/// Each type has its own check, which so builds no program that the caller does not need.
const GroupCheck& group_check(SpectralFamily family, DType dtype);

}  // namespace gpula
