#include "base/text.hpp"
#include "os/installation.hpp"
#include "os/windows_registry.hpp"

namespace gpula::os {
namespace {

constexpr const char* kWatchdogKey = R"(HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers)";

}  // namespace

const char* const kLoaderLibrary = "OpenCL.dll";
const char* const kCxxRuntimeLibrary = "msvcp140.dll";
const char* const kPreloadVariable = "PATH";

const char* const kAsAdministrator = "";
const char* const kHowToGetCpuDriver = "Intel's CPU Runtime for OpenCL Applications";
const char* const kHowToGetNvidiaCompiler = "reinstall NVIDIA's driver, as a clean installation";
const char* const kHowToUseOneDriver = "uninstall the others, or set their registry values to 1";

std::string how_to_find_dependencies(const std::string& /*file*/) {
  return "reinstalling the driver and Microsoft's Visual C++ Redistributable usually does that";
}

std::string how_to_remove_folder(const std::string& folder) { return "deleting " + folder; }

std::string how_to_relax_watchdog() {
  return text("Windows allows ", watchdog_seconds().value_or(2),
              " s. For more, run this as administrator and restart: reg add ", kWatchdogKey,
              " /v TdrDelay /t REG_DWORD /d 60 /f");
}

std::optional<int> watchdog_seconds() {
  if (registry_value(kWatchdogKey, "TdrLevel").number == 0U) return std::nullopt;
  return registry_value(kWatchdogKey, "TdrDelay").number.value_or(2);
}

}  // namespace gpula::os
