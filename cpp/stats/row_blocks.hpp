#pragma once

#include "gpula/streamed.hpp"

namespace gpula {

/// Hands `use` the same rows of each matrix, block after block, and at least once. `copies` is how
/// many times a block's size `use` may allocate.
void for_each_row_block(const char* task, const std::vector<HostMatrix>& matrices,
                        const Device& device, int copies,
                        const std::function<void(const std::vector<Array>&)>& use);

}  // namespace gpula
