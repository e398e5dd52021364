#pragma once

#include <optional>
#include <string>
#include <vector>

#include "discovery/vendors.hpp"
#include "gpula/finding.hpp"

/// Why a GPU is not listed, for errors and for the doctor. None of these makes a context.
namespace gpula {

struct BusGpu {
  std::string address;
  std::uint32_t vendor = 0;
  std::uint32_t model = 0;
  /// The kernel driver bound to it; empty if none.
  std::string module;

  std::string label() const;
};

std::vector<BusGpu> gpus_on_bus();
/// Explains an empty bus: WSL, a virtual machine, or simply no GPU.
Finding check_empty_bus();
Finding check_kernel_module(const BusGpu& gpu);
Finding check_device_nodes(const BusGpu& gpu);
/// For a GPU that passes every other step and still is not listed.
Finding guess_at_unlisted(const BusGpu& gpu);

/// The loader, variables, `.icd` files, drivers and platforms.
std::vector<Finding> check_software();
/// The first fault in the software that could keep this GPU from being listed.
std::optional<Finding> software_fault_for(const BusGpu& gpu);

bool vendor_is_listed(std::uint32_t vendor);
/// The first broken step for each GPU on the bus that no platform lists.
std::vector<Finding> unlisted_gpus();

std::string in_one_line(const Finding& finding);
/// The cause and its remedy, in one line.
std::string why_no_device();
std::string why_no_gpu();

}  // namespace gpula
