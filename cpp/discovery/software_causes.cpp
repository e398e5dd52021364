#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "discovery/causes.hpp"
#include "discovery/drivers.hpp"
#include "discovery/system_causes.hpp"
#include "gpula/devices.hpp"
#include "os/installation.hpp"

namespace gpula {
namespace {

bool is_in_play(const Driver& driver) { return driver.registered || driver.adoptable; }

void check_how_drivers_were_opened(Findings& findings) {
  const Discovery& found = discovery();
  if (!found.loader.library.handle) return;
  if (!found.loader_in_use) {
    findings.push_back({"loader", Status::note, "loader-bypassed",
                        "gpula opened the sound drivers itself, because a loader would open all",
                        ""});
  }
  if (!found.probed) {
    findings.push_back({"loader", Status::note, "not-probed",
                        "gpula-probe could not be run, so drivers were opened untested",
                        "reinstall gpula"});
  }
}

std::optional<Finding> hiding_variable(const char* variable) {
  const std::optional<std::string> value = os::exact_environment(variable);
  if (!value) return std::nullopt;
  return Finding{"variables", Status::note, "devices-hidden",
                 text(variable, "=", *value, " limits the devices that are listed"),
                 text("unset ", variable, ", unless a job scheduler set it")};
}

void check_variables(Findings& findings) {
  const Discovery& found = discovery();
  findings.insert(findings.end(), found.variable_faults.begin(), found.variable_faults.end());
  check_settings(findings);
  for (const char* variable :
       {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "POCL_DEVICES"}) {
    if (const auto finding = hiding_variable(variable)) findings.push_back(*finding);
  }
}

Finding describe_sound_driver(const Driver& driver) {
  if (!driver.adopted) return {"driver", Status::ok, "", driver.file, ""};
  if (driver.source != "GPULA_DRIVERS") return explain_adoption(driver);
  return {"driver", Status::ok, "", driver.file + ", adopted as GPULA_DRIVERS asks", ""};
}

void check_drivers(Findings& findings) {
  std::set<std::string> registered;
  for (const Driver& driver : discovery().drivers) {
    if (!is_in_play(driver)) continue;
    if (driver.entry_fault) findings.push_back(*driver.entry_fault);
    if (driver.entry_fault && driver.adopted && !driver.off_path.empty()) {
      findings.back().status = Status::note;
      findings.back().message += kAdopted;
    }
    if (driver.fault) findings.push_back(*driver.fault);
    if (driver.entry_fault || driver.fault) continue;
    if (driver.registered && !registered.insert(driver.file).second) {
      findings.push_back(
          {"icd", Status::note, "registered-twice",
           driver.source + " registers " + driver.name + " a second time; gpula counts it once",
           "remove that entry"});
    } else if (driver.platforms.empty()) {
      findings.push_back(
          {"driver", Status::note, "no-platform", driver.label() + " offers no platform", ""});
    } else {
      findings.push_back(describe_sound_driver(driver));
    }
  }
  const std::vector<Driver>& drivers = discovery().drivers;
  if (std::any_of(drivers.begin(), drivers.end(), is_in_play)) return;
  if (drivers.empty()) {
    // macOS names no driver, and on Windows a loader may know of more than the registry does.
    if (!devices().empty()) return;
    findings.push_back(
        {"driver", Status::problem, "no-driver", "no OpenCL driver is installed",
         text("install your GPU vendor's, or one for the CPU: ", os::kHowToGetCpuDriver)});
  } else {
    findings.push_back(explain_left_out(drivers[0]));
    findings.back().status = Status::problem;
    findings.back().message = "no OpenCL driver is in use: " + findings.back().message;
  }
}

void check_empty_platforms(Findings& findings) {
  for (const Platform& platform : platforms()) {
    if (!platform.devices.empty()) continue;
    if (const auto cause = explain_empty_platform(platform)) {
      findings.push_back(*cause);
    } else {
      findings.push_back(
          {"device", devices().empty() ? Status::problem : Status::note, "empty-platform",
           text("platform ", platform.name, ": ", platform.problem),
           devices().empty() ? text("install your GPU vendor's driver, or one for the CPU: ",
                                    os::kHowToGetCpuDriver)
                             : ""});
    }
  }
}

}  // namespace

bool serves_vendor(const Driver& driver, std::uint32_t vendor) {
  const char* mark = vendor == kNvidiaVendor ? "nvidia"
                     : vendor == kAmdVendor  ? "amdocl"
                                             : "igdrcl";
  if (vendor == kNvidiaVendor && contains(driver.name, "nvopencl")) return true;
  return contains(driver.name, mark) || contains(os::file_name(driver.source), mark);
}

Findings check_software() {
  Findings findings;
  check_loader(findings);
  check_how_drivers_were_opened(findings);
  check_variables(findings);
  check_drivers(findings);
  check_empty_platforms(findings);
  return findings;
}

std::optional<Finding> software_fault_for(const BusGpu& gpu) {
  const Discovery& found = discovery();
  if (!found.variable_faults.empty()) return found.variable_faults[0];
  const auto driver =
      std::find_if(found.drivers.begin(), found.drivers.end(),
                   [&](const Driver& one) { return serves_vendor(one, gpu.vendor); });
  if (driver == found.drivers.end()) return explain_no_vendor_driver(gpu);
  if (!is_in_play(*driver)) return explain_left_out(*driver);
  // gpula has opened a library that is off the path, so what it met there matters more.
  if (driver->fault && !driver->off_path.empty()) return driver->fault;
  if (driver->entry_fault && !driver->adopted) return driver->entry_fault;
  if (driver->fault) return driver->fault;
  if (gpu.vendor == kNvidiaVendor) return hiding_variable("CUDA_VISIBLE_DEVICES");
  if (gpu.vendor != kAmdVendor) return std::nullopt;
  const auto hidden = hiding_variable("ROCR_VISIBLE_DEVICES");
  return hidden ? hidden : hiding_variable("GPU_DEVICE_ORDINAL");
}

}  // namespace gpula
