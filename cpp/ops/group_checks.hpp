#pragma once

#include "device/group_check.hpp"

namespace gpula {

extern const GroupCheck kReductionCheck;
extern const GroupCheck kScanCheck;
extern const GroupCheck kSortCheck;
extern const GroupCheck kTallyCheck;

}  // namespace gpula
