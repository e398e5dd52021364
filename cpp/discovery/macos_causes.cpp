// macOS has no drivers to find or register: the framework lists every GPU that it can use. So
// there is no bus to walk, and the steps about one GPU or one driver all end at the framework.
#include "base/text.hpp"
#include "discovery/system_causes.hpp"

namespace gpula {
namespace {

Finding blame_framework(Status status) {
  return {"hardware", status, "framework-lists-no-gpu",
          "Apple's OpenCL framework lists no GPU, as happens in a virtual machine",
          "run on the Mac itself"};
}

}  // namespace

void find_drivers(Discovery& found) {
  // Apple's objects have no dispatch table, so calls could not be told from another driver's.
  if (!os::environment("GPULA_DRIVERS")) return;
  found.variable_faults.push_back({"variables", Status::note, "bad-variable",
                                   "GPULA_DRIVERS has no effect on macOS", "unset GPULA_DRIVERS"});
}

void check_loader(Findings& findings) {
  const Loader& loader = discovery().loader;
  if (loader.library.handle) {
    findings.push_back({"loader", Status::ok, "", loader.file + " (Apple's framework)", ""});
  } else {
    findings.push_back({"loader", Status::problem, "no-loader",
                        "this macOS has no OpenCL framework (" + loader.library.error + ")",
                        "use a version of macOS that has one"});
  }
}

void check_settings(Findings& /*findings*/) {}

std::vector<BusGpu> gpus_on_bus() { return {}; }

Finding check_empty_bus() { return blame_framework(Status::note); }

Finding check_kernel_module(const BusGpu& /*gpu*/) { return blame_framework(Status::problem); }

Finding check_device_nodes(const BusGpu& /*gpu*/) { return blame_framework(Status::problem); }

Finding guess_at_unlisted(const BusGpu& /*gpu*/) { return blame_framework(Status::problem); }

Finding explain_no_vendor_driver(const BusGpu& /*gpu*/) { return blame_framework(Status::problem); }

Finding explain_adoption(const Driver& /*driver*/) { return blame_framework(Status::note); }

Finding explain_left_out(const Driver& /*driver*/) { return blame_framework(Status::note); }

std::optional<Finding> explain_empty_platform(const Platform& /*platform*/) {
  return blame_framework(Status::problem);
}

}  // namespace gpula
