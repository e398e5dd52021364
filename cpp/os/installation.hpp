#pragma once

#include <string>
#include <vector>

/// What OpenCL's libraries are called on this system, and where they are installed.
namespace gpula::os {

extern const char* const kLoaderLibrary;
extern const char* const kCxxRuntimeLibrary;
extern const char* const kNvidiaCompilerLibraries;
/// The variable that forces a library into a process.
extern const char* const kPreloadVariable;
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
