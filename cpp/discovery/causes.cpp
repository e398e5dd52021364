#include "discovery/causes.hpp"

#include <algorithm>
#include <iomanip>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/profile.hpp"
#include "gpula/devices.hpp"

namespace gpula {

namespace {

Finding first_broken_step(const BusGpu& gpu) {
  Finding broken = check_kernel_module(gpu);
  if (broken.status == Status::ok) broken = check_device_nodes(gpu);
  if (broken.status == Status::ok)
    broken = software_fault_for(gpu).value_or(guess_at_unlisted(gpu));
  broken.status = Status::problem;
  broken.message = gpu.label() + ": " + broken.message;
  return broken;
}

std::string with_pointer_to_doctor(const Finding& finding) {
  return text(in_one_line(finding), " (", in_host_language("gpuDoctor()", "gpula.doctor()"),
              " shows every step)");
}

}  // namespace

std::string BusGpu::label() const {
  const char* maker = vendor == kNvidiaVendor ? "NVIDIA" : vendor == kAmdVendor ? "AMD" : "Intel";
  return text(maker, " GPU [", std::hex, vendor, ':', std::setw(4), std::setfill('0'), model,
              "] at ", address);
}

bool vendor_is_listed(std::uint32_t vendor) {
  return std::any_of(devices().begin(), devices().end(), [&](const Device* device) {
    return is_real_gpu(*device) && device->vendor_id == vendor &&
           platforms()[device->platform].name != kDirect3DLayer;
  });
}

std::vector<Finding> unlisted_gpus() {
  std::vector<BusGpu> gpus = gpus_on_bus();
  // Intel's is usually the small one beside the card that the user wants.
  std::stable_partition(gpus.begin(), gpus.end(),
                        [](const BusGpu& gpu) { return gpu.vendor != kIntelVendor; });
  std::vector<Finding> faults;
  for (const BusGpu& gpu : gpus) {
    if (!vendor_is_listed(gpu.vendor)) faults.push_back(first_broken_step(gpu));
  }
  return faults;
}

std::string in_one_line(const Finding& finding) {
  return finding.message + '.' + (finding.remedy.empty() ? "" : " Fix: " + finding.remedy);
}

const char* name_of(Status status) {
  return status == Status::ok ? "ok" : status == Status::note ? "note" : "problem";
}

std::string why_no_gpu() {
  const std::vector<Finding> faults = unlisted_gpus();
  if (!faults.empty()) return with_pointer_to_doctor(faults[0]);
  for (const Device* device : devices()) {
    if (device->type == DeviceType::gpu) return device->id + ": " + device->problem;
  }
  return with_pointer_to_doctor(check_empty_bus());
}

std::string why_no_device() {
  if (!gpus_on_bus().empty() || check_empty_bus().status == Status::problem) return why_no_gpu();
  for (const Finding& finding : check_software()) {
    if (finding.status == Status::problem) return with_pointer_to_doctor(finding);
  }
  return why_no_gpu();
}

}  // namespace gpula
