// Which unit serves a device, and whether it pays.

#include <cmath>
#include <map>
#include <mutex>
#include <random>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/stand_in.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "os/os.hpp"
#include "ozaki/scheme.hpp"

namespace gpula::ozaki {
namespace {

// Whether each check of a device has passed. A failure is told once.
class Verdicts {
 public:
  std::optional<bool> known(const Device& device, const std::string& subject) {
    const std::lock_guard lock(mutex_);
    const auto found = verdicts_.find({&device, subject});
    return found == verdicts_.end() ? std::nullopt : std::optional(found->second);
  }

  template <typename Check>
  bool passes(const Device& device, const std::string& subject, Check find_fault) {
    if (const std::optional<bool> verdict = known(device, subject)) return *verdict;
    std::optional<std::string> fault = find_fault();
    if (is_stand_in(device)) fault.reset();
    std::unique_lock lock(mutex_);
    const bool is_first = verdicts_.insert({{&device, subject}, !fault}).second;
    lock.unlock();
    if (fault && is_first) {
      warn(text(subject, " failed its self-check on ", device.id,
                ", so a slower kernel serves: ", fault->substr(0, 400)));
    }
    return !fault;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<const Device*, std::string>, bool> verdicts_;
};

Verdicts& verdicts() {
  static auto& all = *new Verdicts;
  return all;
}

std::string subject_of(const Unit& unit) { return text("the int8 product by ", unit.name); }

// A product of whole numbers as long as the type's, which the host computes exactly. Each sum has
// terms that cancel, which a floating product that rounded them would get wrong.
bool converts_exactly(const Device& device, const Unit& unit, DType dtype) {
  constexpr std::int64_t kRows = 37, kColumns = 35, kDepth = 70;
  const Uncounted uncounted;
  const bool is_logical = dtype == DType::boolean;
  const int bits = dtype == DType::float32 ? 24 : std::min<int>(8 * item_size(dtype) - 1, 52);
  std::mt19937_64 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the check must repeat
  const auto draw = [&](std::int64_t count) {
    std::vector<std::int64_t> values(count);
    for (std::int64_t& value : values) {
      value = is_logical ? engine() % 8 == 0 : static_cast<std::int64_t>(engine()) >> (64 - bits);
    }
    return values;
  };
  const std::vector<std::int64_t> a = draw(kRows * kDepth);
  const std::vector<std::int64_t> b = draw(kColumns * kDepth);
  const auto on_device = [&](const std::vector<std::int64_t>& values, std::int64_t lines) {
    return upload(values.data(), {lines, kDepth}, DType::int64, Order::row_major, device, dtype);
  };
  const Array c = empty({kRows, kColumns}, dtype, device, Order::column_major);
  const Job job{on_device(a, kRows), swap_axes(on_device(b, kColumns), 0, 1), c};
  if (!multiply_on(unit, Costs::forced(job.extents()), job, Scope::exact)) return false;

  // In the order of memory, which needs no kernel.
  const Array by_columns = swap_axes(c, 0, 1);
  const std::vector<double> reals = is_floating(dtype) ? fetch(by_columns) : std::vector<double>();
  const auto integers = is_floating(dtype) ? std::vector<std::uint64_t>()
                                           : fetch<std::uint64_t>(by_columns, DType::uint64);
  for (std::int64_t at = 0; at < c.size(); ++at) {
    __extension__ __int128 sum = 0;
    for (std::int64_t p = 0; p < kDepth; ++p) {
      sum += static_cast<decltype(sum)>(a[at % kRows * kDepth + p]) * b[at / kRows * kDepth + p];
    }
    const auto low = static_cast<std::uint64_t>(is_logical ? sum != 0 : sum);
    const bool is_right = dtype == DType::float64 ? reals[at] == static_cast<double>(sum)
                          : dtype == DType::float32
                              ? reals[at] == static_cast<float>(sum)
                              : (integers[at] - low) << (64 - 8 * item_size(dtype)) == 0;
    if (!is_right) return false;
  }
  return true;
}

std::optional<std::string> check_conversions(const Device& device, const Unit& unit, DType dtype) {
  try {
    if (converts_exactly(device, unit, dtype)) return std::nullopt;
    return "it computed a wrong result";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

std::optional<Unit> trusted_unit(const Device& device, DType dtype) {
  for (const Unit& unit : units_of(device)) {
    if (!verdicts().passes(device, subject_of(unit), [&] { return check_unit(device, unit); })) {
      continue;
    }
    const bool converts =
        verdicts().passes(device, text(subject_of(unit), " for ", host_name_of(dtype)),
                          [&] { return check_conversions(device, unit, dtype); });
    return converts ? std::optional(unit) : std::nullopt;
  }
  return std::nullopt;
}

// Quicker products are spared the estimate, the builds and the waits.
double least_native_seconds(DType dtype, Scope scope) {
  if (scope == Scope::guarded) return 2e-4;
  // Most floating data is not small integers, and should not notice being sampled.
  return is_floating(dtype) ? 3e-3 : 5e-4;
}

bool pays(const Costs& costs, DType dtype, Scope scope) {
  const double surveys = item_size(dtype) == 1 ? 0 : costs.survey();
  if (scope == Scope::guarded) {
    return surveys + costs.guard() + costs.products(kUsualModuli) < 0.95 * costs.native();
  }
  return surveys + costs.products(1) < 0.8 * costs.native();
}

Costs costs_of(const Device& device, const Unit& unit, DType dtype, const Job& job) {
  return job.is_forced || is_forced() ? Costs::forced(job.extents())
                                      : Costs(device, unit, dtype, job.extents());
}

}  // namespace

bool is_forced() { return os::environment("GPULA_GEMM") == "ozaki"; }

bool suits(const Device& device, DType dtype, const Extents& extents, Scope scope) {
  if (kind_of(dtype) == Kind::complex) return false;
  if (scope == Scope::guarded && dtype != DType::float64) return false;
  if (const std::optional<std::string> forced = os::environment("GPULA_GEMM")) {
    return *forced == "ozaki" && dtype != DType::float32;
  }
  if (device.type == DeviceType::cpu ||
      native_seconds(device, dtype, extents) < least_native_seconds(dtype, scope)) {
    return false;
  }
  for (const Unit& unit : units_of(device)) {
    if (verdicts().known(device, subject_of(unit)) == false) continue;
    // Without instructions for int8 there is nothing to gain.
    return unit.name != "portable" && pays(Costs(device, unit, dtype, extents), dtype, scope);
  }
  return false;
}

bool is_trusted(const Device& device, DType dtype) {
  try {
    return trusted_unit(device, dtype).has_value();
  } catch (const MemoryError&) {
    // The checks are tried again with the next product.
    return false;
  }
}

std::optional<Report> multiply(const Job& job, Scope scope) {
  const Device& device = job.c.device();
  const DType dtype = job.c.dtype();
  if (!is_trusted(device, dtype)) return std::nullopt;
  const std::optional<Unit> unit = trusted_unit(device, dtype);
  if (!unit) return std::nullopt;
  return multiply_on(*unit, costs_of(device, *unit, dtype, job), job, scope);
}

}  // namespace gpula::ozaki
