#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpula {

enum class Status : std::uint8_t { ok, note, problem };

const char* name_of(Status status);

/// One line of the doctor's checklist.
struct Finding {
  /// "hardware", "kernel", "nodes", "loader", "variables", "icd", "driver", "device" or "product".
  std::string step;
  Status status = Status::ok;
  /// A fixed name such as "no-gpu-on-bus", listed in docs/troubleshooting.md; empty if all is well.
  std::string cause;
  std::string message;
  std::string remedy;
};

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
