#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpula/finding.hpp"

namespace gpula {

struct Diagnosis {
  std::vector<Finding> findings;
  /// The first broken step for each GPU that cannot be used.
  std::vector<Finding> unusable_gpus;
  /// The ids of the devices that computed a product.
  std::vector<std::string> working_devices;
  /// One line: which device is the default, or why there is none.
  std::string summary;

  std::string checklist() const;
};

/// Walks from the hardware to a computed kernel. It needs no root and changes no setting.
Diagnosis diagnose();

}  // namespace gpula
