#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpula/finding.hpp"
#include "gpula/opencl.hpp"
#include "os/os.hpp"

/// Which loader and drivers this process has, and what became of each.
namespace gpula {

struct Loader {
  os::Library library;
  std::string file;
  /// ocl-icd reads the variables differently from Khronos's loader and CUDA's.
  bool is_ocl_icd = true;
  /// The conda environment that it belongs to, if any.
  std::string conda_prefix;
};

struct Driver {
  /// The library, as it was named.
  std::string name;
  /// What named it: an `.icd` file, a registry key or a variable. Empty for a well-known library.
  std::string source;
  /// Empty if the library was not found.
  std::string file;
  /// Where it is, if the dynamic linker does not find it by `name`.
  std::string off_path;
  /// Whether the loader will try it.
  bool registered = false;
  /// Whether gpula may open it if the loader does not.
  bool adoptable = false;
  /// Whether opening it, or reading its `.icd` file, could kill or hang the process.
  bool dangerous = false;
  bool adopted = false;
  /// What is wrong with its `.icd` file or registry value, and with the library.
  std::optional<Finding> entry_fault;
  std::optional<Finding> fault;
  std::vector<cl_platform_id> platforms;

  /// The file, and what named it.
  std::string label() const;
};

struct Discovery {
  Loader loader;
  std::vector<Driver> drivers;
  /// Faults in the variables that steer the loader.
  std::vector<Finding> variable_faults;
  /// False if there is no loader, or it would have opened a dangerous driver.
  bool loader_in_use = false;
  /// False if gpula-probe could not be run.
  bool probed = true;
  std::vector<cl_platform_id> listed;
  std::vector<cl_platform_id> adopted;
};

/// Opens the loader and the drivers, once.
const Discovery& discovery();

/// Fills in `drivers` and `variable_faults` by the loader's own rules. Opens no library.
void find_drivers(Discovery& found);
/// Tries the drivers in child processes, alone and together, and marks the dangerous ones.
void probe_drivers(Discovery& found);

/// `path` under `GPULA_SYSTEM_ROOT`, with which tests replace /sys, /proc, /dev and /etc.
std::string system_path(const std::string& path);

}  // namespace gpula
