#include "discovery/doubles.hpp"

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/ranking.hpp"
#include "discovery/vendors.hpp"

namespace gpula {

std::string how_to_get_doubles(const Device& device) {
  std::vector<std::string> ways;
  if (!device.profile.empty()) {
    ways.emplace_back("unset GPULA_PROFILE");
  } else if (platforms()[device.platform].name == "rusticl") {
    ways.emplace_back(
        "start with RUSTICL_FEATURES=fp64 in the environment (it needs a current Mesa)");
  } else if (device.type == DeviceType::gpu && device.vendor_id == kIntelVendor) {
    ways.emplace_back(
        "start with OverrideDefaultFP64Settings=1 IGC_EnableDPEmulation=1 in the environment "
        "(Intel's driver then emulates them, slowly)");
  }
  Devices capable;
  std::vector<std::string> ids;
  for (const Device* other : devices()) {
    if (!other->has_double || !other->available()) continue;
    capable.push_back(other);
    ids.push_back(other->id);
  }
  if (const Device* best = best_among(platforms(), capable)) {
    ways.push_back(text("call ", in_host_language("setDevice", "gpula.set_device"), "(\"", best->id,
                        "\")", ids.size() > 1 ? " (these have them: " + join(ids) + ")" : ""));
  } else if (platforms()[device.platform].name == "Apple") {
    ways.push_back(
        text("use ", in_host_language("base R", "NumPy"),
             ": Apple silicon's GPU has none, and macOS's OpenCL offers no other device"));
  } else {
    ways.emplace_back(
        "install a driver for the CPU, such as PoCL, since no device here has doubles");
  }
  return join(ways, ", or ");
}

}  // namespace gpula
