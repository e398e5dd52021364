#include "gpula/doctor.hpp"

#include <algorithm>
#include <array>
#include <iomanip>

#include "base/text.hpp"
#include "device/kernel.hpp"
#include "device/transfers.hpp"
#include "discovery/causes.hpp"
#include "discovery/doubles.hpp"
#include "discovery/profile.hpp"
#include "gpula/error.hpp"
#include "os/installation.hpp"

namespace gpula {
namespace {

std::vector<Finding> check_hardware() {
  const std::vector<BusGpu> gpus = gpus_on_bus();
  const bool gpu_is_listed = std::any_of(devices().begin(), devices().end(),
                                         [](const Device* device) { return is_real_gpu(*device); });
  if (gpus.empty() && !gpu_is_listed) return {check_empty_bus()};
  if (gpus.empty()) {
    return {{"hardware", Status::ok, "", "a driver lists a GPU, though no PCI bus shows one", ""}};
  }
  std::vector<Finding> findings;
  for (const BusGpu& gpu : gpus) {
    findings.push_back({"hardware", Status::ok, "", gpu.label(), ""});
    for (const Finding& finding : {check_kernel_module(gpu), check_device_nodes(gpu)}) {
      // Sandboxes hide parts of /sys and /dev from GPUs that work.
      if (finding.status == Status::ok || !vendor_is_listed(gpu.vendor))
        findings.push_back(finding);
      if (finding.status != Status::ok) break;
    }
  }
  return findings;
}

bool multiplies_correctly(Context& context) {
  std::array<float, 4> matrix{1, 2, 3, 4};
  const std::shared_ptr<Buffer> input = context.pool().allocate(sizeof matrix);
  const std::shared_ptr<Buffer> output = context.pool().allocate(sizeof matrix);
  context.transfers().upload(*input, 0, matrix.data(), sizeof matrix);
  Module(context.device(), Program("doctor/doctor.cl"), 1)
      .kernel("square_matrix")
      .launch({4, 1}, Arguments::of(input, output));
  context.transfers().download(*output, 0, matrix.data(), sizeof matrix);
  return matrix == std::array<float, 4>{7, 10, 15, 22};
}

Finding check_device(const Device& device) {
  const std::string label = text(device.id, " (", device.name, ")");
  if (!device.available()) {
    return {"device", Status::problem, "device-unusable", label + ": " + device.problem,
            "upgrade its driver"};
  }
  Context* context = nullptr;
  try {
    context = &context_of(device);
    if (multiplies_correctly(*context)) {
      return {"product", Status::ok, "", label + " computed a product", ""};
    }
    return {"product", Status::problem, "wrong-result", label + " computed a wrong product",
            "upgrade its driver"};
  } catch (const DeviceError& error) {
    if (!context) return {"device", Status::problem, "context-refused", error.what(), ""};
    return {"product", Status::problem, "cannot-build", trimmed(error.what()),
            device.vendor_id == kNvidiaVendor ? os::kHowToGetNvidiaCompiler
                                              : "reinstall the driver with its compiler"};
  }
}

// What a device that works will not do.
std::vector<Finding> note_limits(const Device& device) {
  const auto size = [](std::int64_t bytes) { return describe_bytes(static_cast<double>(bytes)); };
  std::vector<Finding> notes;
  const auto note = [&](const char* cause, const std::string& fact, const std::string& remedy) {
    notes.push_back({"device", Status::note, cause, text(device.id, ' ', fact), remedy});
  };
  if (!device.profile.empty()) {
    note("profile",
         text("imitates a GPU because GPULA_PROFILE=", device.profile, ": work-groups of ",
              device.max_group_size, ", ", size(device.local_memory_bytes),
              " of local memory and buffers of ", size(device.max_buffer_bytes)),
         "unset GPULA_PROFILE, which is for tests");
  }
  if (!device.has_double) note("no-doubles", "has no doubles", how_to_get_doubles(device));
  if (device.has_watchdog) {
    note("watchdog",
         "has a watchdog that ends a kernel after a few seconds. gpula cuts its work into launches "
         "of about 100 ms; keep your own kernels as short",
         os::how_to_relax_watchdog());
  }
  if (platforms()[device.platform].name == "rusticl" &&
      device.max_buffer_bytes < device.memory_bytes) {
    note("buffer-limit",
         text("has ", size(device.memory_bytes), " but takes no array over ",
              size(device.max_buffer_bytes), ": rusticl caps a buffer at 2 GiB"),
         "for larger arrays, use the vendor's own driver or gpula's streamed functions");
  }
  return notes;
}

std::string summarise(const Diagnosis& diagnosis) {
  try {
    const Device& device = current_device();
    const auto& working = diagnosis.working_devices;
    const bool works = std::count(working.begin(), working.end(), device.id) > 0;
    return text("The default device is ", device.id, " (", device.name,
                "): ", current_device_reason(), works ? "." : ". It does not work.");
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

Diagnosis diagnose() {
  Diagnosis diagnosis{check_hardware(), unlisted_gpus(), {}, ""};
  for (const Finding& finding : check_software()) diagnosis.findings.push_back(finding);
  for (const Device* device : devices()) {
    const Finding finding = check_device(*device);
    diagnosis.findings.push_back(finding);
    if (finding.status == Status::ok) {
      diagnosis.working_devices.push_back(device->id);
      for (const Finding& note : note_limits(*device)) diagnosis.findings.push_back(note);
    } else if (device->type == DeviceType::gpu) {
      diagnosis.unusable_gpus.push_back(finding);
    }
  }
  diagnosis.summary = summarise(diagnosis);
  return diagnosis;
}

std::string Diagnosis::checklist() const {
  std::string lines;
  for (const Finding& finding : findings) {
    lines += text(std::left, std::setw(9), name_of(finding.status), std::setw(11), finding.step,
                  finding.message, '\n');
    if (!finding.remedy.empty()) lines += text(std::string(20, ' '), "fix: ", finding.remedy, '\n');
  }
  for (const Finding& gpu : unusable_gpus) lines += "\nUnusable: " + in_one_line(gpu) + '\n';
  return lines + '\n' + summary + '\n';
}

}  // namespace gpula
