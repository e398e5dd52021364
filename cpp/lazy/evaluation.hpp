#pragma once

#include "array/storage.hpp"

namespace gpula {

/// Computes a pending expression, and with it any of `siblings` that suit the same pass. Hold the
/// graph's lock.
void evaluate(Storage& result, const std::vector<std::shared_ptr<Storage>>& siblings = {});

}  // namespace gpula
