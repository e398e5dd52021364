#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// Downloads a dense view of a pending result that the device has no room for, by computing it a
/// block at a time. Returns false, having done nothing, if the result is not pending.
bool download_blockwise(const Array& dense, void* data);

}  // namespace gpula
