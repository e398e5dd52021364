#pragma once

#include "device/group_check.hpp"

namespace gpula {

extern const GroupCheck kTriangularCheck;
extern const GroupCheck kLuCheck;
extern const GroupCheck kSmallSolveCheck;
extern const GroupCheck kCholeskyCheck;
extern const GroupCheck kQrCheck;

}  // namespace gpula
