#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

namespace gpula::os {

/// A pair that children do not inherit.
bool connect_sockets(std::array<int, 2>& ends);

/// Starts a child with `descriptor` as its number 3, and no other streams. Returns 0 on failure.
pid_t spawn_quietly(const std::vector<std::string>& command,
                    const std::vector<std::string>& variables, int descriptor);

}  // namespace gpula::os
