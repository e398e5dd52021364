#pragma once

#include "discovery/causes.hpp"
#include "discovery/drivers.hpp"
#include "gpula/devices.hpp"

/// The steps of `check_software` that each system takes in its own way.
namespace gpula {

using Findings = std::vector<Finding>;

inline constexpr const char* kAdopted =
    "; gpula adopted it, but other programs here will not see it";

bool serves_vendor(const Driver& driver, std::uint32_t vendor);

void check_loader(Findings& findings);
/// Whatever else steers this system's loader.
void check_settings(Findings& findings);
/// Why the loader did not list a driver that gpula adopted.
Finding explain_adoption(const Driver& driver);
/// Why a driver that is installed is neither listed by the loader nor adopted.
Finding explain_left_out(const Driver& driver);
std::optional<Finding> explain_empty_platform(const Platform& platform);
Finding explain_no_vendor_driver(const BusGpu& gpu);

}  // namespace gpula
