#pragma once

#include <cstdint>

namespace gpula {

// PCI vendor numbers, which `Device::vendor_id` also holds.
inline constexpr std::uint32_t kNvidiaVendor = 0x10de;
inline constexpr std::uint32_t kAmdVendor = 0x1002;
inline constexpr std::uint32_t kIntelVendor = 0x8086;

/// The platform of Microsoft's layer over Direct3D, which lists every vendor's GPUs a second time.
inline constexpr const char* kDirect3DLayer = "OpenCLOn12";

}  // namespace gpula
