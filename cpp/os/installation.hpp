#pragma once

#include <optional>
#include <string>
#include <vector>

/// What OpenCL's libraries are called on this system, and where they are installed.
namespace gpula::os {

extern const char* const kLoaderLibrary;
extern const char* const kCxxRuntimeLibrary;
/// The variable that forces a library into a process.
extern const char* const kPreloadVariable;

// Advice in this system's terms.

extern const char* const kAsAdministrator;
extern const char* const kHowToGetCpuDriver;
extern const char* const kHowToGetNvidiaCompiler;
extern const char* const kHowToUseOneDriver;
std::string how_to_find_dependencies(const std::string& file);
std::string how_to_remove_folder(const std::string& folder);
/// Empty where that is not the system's to say.
std::string how_to_relax_watchdog();
/// How long the system lets a kernel run on any vendor's GPU, if it has such a limit.
std::optional<int> watchdog_seconds();

// Linux alone has the rest.

/// The folder of `.icd` files.
extern const char* const kVendorsFolder;

/// The GPU drivers of NVIDIA, AMD and Intel.
std::vector<std::string> vendor_driver_names();
/// Looks where vendors install drivers that the dynamic linker may not be told of, with `root`
/// standing for the top of the file system. Empty if there is no such file.
std::string find_in_vendor_folders(const std::string& name, const std::string& root);
/// A command that makes the dynamic linker find the libraries beside `file`.
std::string how_to_extend_library_path(const std::string& file);

/// The file's name without its ending and version.
std::string library_stem(const std::string& path);
/// Whether the file lies where the distribution puts its libraries.
bool is_system_library(const std::string& file);
/// Such as "550.54.14"; empty if the file is not NVIDIA's driver or has no version in its name.
std::string nvidia_driver_version(const std::string& file);

}  // namespace gpula::os
