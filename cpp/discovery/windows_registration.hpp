#pragma once

#include <string>

namespace gpula {

/// Each value's name is a driver's path, and its data the number 0.
inline constexpr const char* kVendorsKey = R"(HKLM\SOFTWARE\Khronos\OpenCL\Vendors)";
/// The value in a display adapter's key, which graphics drivers have used since Windows 10 1709.
inline constexpr const char* kAdapterValue = "OpenCLDriverName";

std::string how_to_register(const std::string& file);
std::string how_to_unregister(const std::string& value);

}  // namespace gpula
