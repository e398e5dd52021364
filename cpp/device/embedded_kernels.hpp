#pragma once

#include <string_view>
#include <vector>

namespace gpula {

struct EmbeddedKernel {
  std::string_view file;
  std::string_view source;
};

/// The files of kernels/. The build generates the definition.
std::vector<EmbeddedKernel> embedded_kernels();

}  // namespace gpula
