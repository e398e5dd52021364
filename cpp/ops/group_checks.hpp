#pragma once

#include "device/group_check.hpp"

namespace gpula {

extern const GroupCheck kReductionCheck;
extern const GroupCheck kScanCheck;
extern const GroupCheck kTallyCheck;
/// Each program of sorts has its own, so that a check builds nothing that the sort would not.
const GroupCheck& sort_check(std::int64_t key_bytes, bool with_positions, bool by_buckets);

}  // namespace gpula
