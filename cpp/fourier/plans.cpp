#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/rehearsal.hpp"
#include "device/transfers.hpp"
#include "fourier/tiers.hpp"
#include "fourier/vkfft.hpp"

namespace gpula {

namespace {

// Hopper reports 48 KiB, yet gives a static array far more, so that longer lines take one pass.
std::int64_t local_bytes_for_lines(const Device& device) {
  return device.compute_capability == 90 ? std::int64_t{163} * 1024 : device.local_memory_bytes;
}

VkfftRequest request_for(const LineTransform& transform, const Device& device) {
  const auto& sizes = device.max_item_sizes;
  // A CPU keeps a whole group's registers on one thread's stack, which its largest would overflow.
  const bool is_cpu = device.type == DeviceType::cpu;
  return {transform.is_forward(),
          transform.is_real,
          transform.divides,
          needs_double(transform.complex_dtype),
          transform.outer,
          transform.length,
          transform.inner,
          device.vendor_id,
          is_cpu ? std::min<std::int64_t>(device.local_memory_bytes, 32 * 1024)
                 : local_bytes_for_lines(device),
          is_cpu ? std::min<std::int64_t>(device.max_group_size, 256) : device.max_group_size,
          {sizes[0], sizes[1], sizes[2]},
          device.has_slow_double};
}

/// VkFFT's launches for one transform, and the tables that they read. Once made, it never changes.
class FourierPlan : private VkfftWorkshop {
 public:
  FourierPlan(const LineTransform& transform, const Device& device)
      : transform_(transform), device_(device) {
    plan_ = plan_with_vkfft(request_for(transform, device), *this);
    if (plan_.scratch) buffers_[*plan_.scratch].reset();
    std::vector<NeededProgram> programs{
        {fourier_program("fourier/chirps.cl", transform.complex_dtype), usual_group_size(device),
         1}};
    for (const VkfftLaunch& launch : plan_.launches) programs.push_back({program_of(launch), 1, 1});
    build_side_by_side(device, programs);
    for (VkfftLaunch& launch : plan_.launches) {
      kernels_.push_back(kernel_of(launch));
      launch.source.clear();
    }
  }

  std::int64_t table_bytes() const {
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < buffers_.size(); ++i) bytes += buffers_[i] ? sizes_[i] : 0;
    return bytes;
  }

  /// Whether there is a plan, and it overwrites nothing that the caller still needs.
  bool is_usable() const {
    const auto writes_input = [](const VkfftLaunch& launch) {
      return launch.buffers[1] == kVkfftInput;
    };
    const bool may_write_input = transform_.is_real && !transform_.is_forward();
    return !kernels_.empty() &&
           (may_write_input ||
            std::none_of(plan_.launches.begin(), plan_.launches.end(), writes_input));
  }

  Array apply(const Array& input) const {
    Array output = transform_.new_output(device_);
    Buffers buffers = buffers_;
    buffers[kVkfftInput] = std::const_pointer_cast<Buffer>(readable(input));
    buffers[kVkfftOutput] = writable(output);
    for (std::size_t i = 0; i < kernels_.size(); ++i)
      start(kernels_[i], plan_.launches[i], buffers);
    return output;
  }

  /// Transforms a chirp in every line, at the full size: see kernels/fourier/chirps.cl.
  bool gives_known_transform() const {
    const double root = std::sqrt(transform_.length);
    const bool is_forward = transform_.is_forward();
    const Array fault = upload(std::array{0}.data(), {1}, DType::int32, Order::row_major, device_);
    const Array input = transform_.new_input(device_);
    known_lines(input, fault, !is_forward, 1, 0);
    known_lines(apply(input), fault, is_forward, transform_.divides ? 1 / root : root,
                needs_double(transform_.complex_dtype) ? 1e-12 : 2e-4);
    return item(fault).integer() == 0;
  }

 private:
  using Buffers = std::vector<std::shared_ptr<Buffer>>;

  void add_buffer(std::int64_t bytes) override {
    sizes_.push_back(bytes);
    buffers_.emplace_back();
  }
  void release(std::size_t buffer) override { buffers_[buffer].reset(); }
  void write(std::size_t buffer, const void* data, std::int64_t bytes) override {
    context_of(device_).transfers().upload(allocated(buffer), 0, data, bytes);
  }
  void read(std::size_t buffer, void* data, std::int64_t bytes) override {
    context_of(device_).transfers().download(allocated(buffer), 0, data, bytes);
  }
  void run(const VkfftLaunch& launch) override { start(kernel_of(launch), launch, buffers_); }

  Buffer& allocated(std::size_t buffer) {
    if (!buffers_[buffer]) buffers_[buffer] = context_of(device_).pool().allocate(sizes_[buffer]);
    return *buffers_[buffer];
  }

  static Program program_of(const VkfftLaunch& launch) {
    // The native functions have only about four digits on some devices.
    const char* options = "-w -Dnative_sin=sin -Dnative_cos=cos";
    return Program::verbatim(launch.source, options);
  }

  Kernel kernel_of(const VkfftLaunch& launch) const {
    return Module(device_, program_of(launch), 1).kernel(launch.kernel);
  }

  // A buffer that holds no table is scratch.
  void start(const Kernel& kernel, const VkfftLaunch& launch, Buffers& buffers) const {
    Arguments arguments;
    for (std::size_t i = 0; i < launch.buffers.size(); ++i) {
      std::shared_ptr<Buffer>& buffer = buffers[launch.buffers[i]];
      if (!buffer) buffer = context_of(device_).pool().allocate(sizes_[launch.buffers[i]]);
      i == 1 ? arguments.add(buffer) : arguments.add(std::shared_ptr<const Buffer>(buffer));
    }
    if (!launch.constants.empty())
      arguments.add_bytes(launch.constants.data(), launch.constants.size());
    kernel.launch_whole({launch.groups, launch.group_size}, arguments);
  }

  void known_lines(const Array& lines, const Array& fault, bool is_spectrum, double scale,
                   double tolerance) const {
    Arguments arguments = Arguments::of(writable(lines), writable(fault), lines.size(),
                                        transform_.length, lines.extent(1), transform_.inner,
                                        cl_int{transform_.is_real}, cl_int{is_spectrum});
    const DType real = real_part_of(transform_.complex_dtype);
    for (const double value : {scale, tolerance})
      arguments.add_bytes(Scalar(value).to(real).data(), item_size(real));
    Module(device_, fourier_program("fourier/chirps.cl", transform_.complex_dtype))
        .kernel("known_lines")
        .launch_items(lines.size(), 200, arguments);
  }

  LineTransform transform_;
  const Device& device_;
  std::vector<std::int64_t> sizes_{0, 0};
  Buffers buffers_{nullptr, nullptr};
  VkfftPlan plan_;
  std::vector<Kernel> kernels_;
};

// Null if the portable tier must serve.
std::shared_ptr<const FourierPlan> checked_plan(const LineTransform& transform,
                                                const Device& device) {
  const Uncounted uncounted;
  std::string fault = "it computed a wrong result";
  try {
    auto plan = std::make_shared<const FourierPlan>(transform, device);
    if (!plan->is_usable()) return nullptr;
    if (plan->gives_known_transform()) return plan;
  } catch (const DeviceError& error) {
    fault = error.what();
  }
  static std::atomic<bool> has_warned{false};
  if (has_warned.exchange(true)) return nullptr;
  warn(text("VkFFT's transform of length ", transform.length, " failed its self-check on ",
            device.id,
            ", so a slower kernel serves wherever that happens: ", fault.substr(0, 400)));
  return nullptr;
}

/// The plans used last, of all devices.
class FourierPlans {
 public:
  std::shared_ptr<const FourierPlan> get(const LineTransform& transform, const Device& device) {
    std::unique_lock lock(mutex_);
    auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
      return entry.device == &device && entry.transform.key() == transform.key();
    });
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->plan;
    }
    lock.unlock();
    std::shared_ptr<const FourierPlan> plan = checked_plan(transform, device);
    const std::int64_t most_bytes = context_of(device).pool().limit() / 16;
    lock.lock();
    entries_.push_front({&device, transform, plan});
    while (entries_.size() > kMostPlans || table_bytes(device) > most_bytes) entries_.pop_back();
    return plan;
  }

 private:
  static constexpr std::size_t kMostPlans = 64;

  struct Entry {
    const Device* device;
    LineTransform transform;
    std::shared_ptr<const FourierPlan> plan;
  };

  std::int64_t table_bytes(const Device& device) const {
    std::int64_t bytes = 0;
    for (const Entry& entry : entries_)
      bytes += entry.plan && entry.device == &device ? entry.plan->table_bytes() : 0;
    return bytes;
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace

std::optional<Array> planned_transform(const LineTransform& transform, const Array& input) {
  // Beyond this, VkFFT's 32-bit indices and the check's squares could overflow.
  constexpr std::int64_t kMostElements = std::int64_t{1} << 30;
  if (transform.length > kMostElements / 4 || input.size() > kMostElements) return std::nullopt;
  // Never destroyed, since drivers may be gone by then.
  static auto& plans = *new FourierPlans;
  const std::shared_ptr<const FourierPlan> plan = plans.get(transform, input.device());
  return plan ? std::optional(plan->apply(input)) : std::nullopt;
}

}  // namespace gpula
