#pragma once

#include <cstdint>
#include <string>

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

}  // namespace gpula
