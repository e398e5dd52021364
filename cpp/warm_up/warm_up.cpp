#include "gpula/warm_up.hpp"

#include <algorithm>
#include <ctime>

#include "array/access.hpp"
#include "base/checksum.hpp"
#include "base/hooks.hpp"
#include "base/silence.hpp"
#include "base/text.hpp"
#include "device/build_notice.hpp"
#include "device/embedded_kernels.hpp"
#include "device/rehearsal.hpp"
#include "device/toolchain.hpp"
#include "discovery/disk_cache.hpp"
#include "gpula/creation.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "gpula/resources.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "os/os.hpp"

namespace gpula {

namespace {

using UsualWork = void (*)(const Array& a);

Dialect own_dialect() { return host().language; }

// `synchronize` would pass over a stand-in's arrays.
void compute_each(const std::vector<Array>& results) {
  for (const Array& result : results) readable(result);
}

void reduce_every_way(const Array& a) {
  for (const Reduction reduction : {Reduction::sum, Reduction::mean}) {
    for (const auto& axes : {std::optional(Axes{0}), std::optional<Axes>()}) {
      compute_each({reduce(reduction, a, {axes, false, false, std::nullopt, own_dialect()})});
    }
  }
}

void multiply_every_way(const Array& a) {
  const Array b = copy(a);
  for (const Array& left : {a, transpose(a)}) {
    for (const Array& right : {a, b, transpose(b), select(b, 0, 0)}) {
      compute_each({matmul(left, right, own_dialect())});
    }
  }
}

void sort_and_scan(const Array& a) {
  const Array all = reshape(a, {-1}, a.nearest_order());
  compute_each({scan(Reduction::sum, all, 0, std::nullopt, own_dialect())});
  if (kind_of(a.dtype()) == Kind::complex) return;
  compute_each({sort(all, 0, false, own_dialect()), argsort(all, 0, false, own_dialect())});
}

// Each takes a positive definite matrix. What is needed soonest or builds longest comes first.
const std::array<UsualWork, 9> kUsualWork{
    reduce_every_way,
    [](const Array& a) {
      const Eigensystem found = symmetric_eigensystem(a);
      compute_each({found.values, found.vectors});
    },
    multiply_every_way,
    [](const Array& a) { compute_each({solve(a, select(a, 1, 0))}); },
    [](const Array& a) { compute_each({cholesky(a)}); },
    [](const Array& a) {
      const ExplicitQr found = explicit_qr(a, false);
      compute_each({found.q, found.r});
    },
    [](const Array& a) {
      const Svd found = svd(a);
      compute_each({found.u, found.values, found.v});
    },
    [](const Array& a) { compute_each({inverse(a)}); },
    sort_and_scan};

Order own_order() { return own_dialect() == Dialect::r ? Order::column_major : Order::row_major; }

// A product's kernel depends on its size, so large problems are rehearsed, which costs nothing.
std::vector<NeededProgram> usual_programs(const Device& device, DType dtype, const Shape& sides) {
  std::vector<NeededProgram> programs;
  for (const UsualWork work : kUsualWork) {
    for (const std::int64_t n : sides) {
      const auto more = programs_needed_by(device, [&](const Device& stand_in) {
        work(empty({n, n}, dtype, stand_in, own_order()));
      });
      programs.insert(programs.end(), more.begin(), more.end());
    }
  }
  return programs;
}

Array positive_definite(const Device& device, DType dtype) {
  constexpr std::int64_t kSide = 96;
  std::vector<double> values(kSide * kSide);
  for (std::int64_t at = 0; at < kSide * kSide; ++at) {
    const std::int64_t from_diagonal = std::abs(at % kSide - at / kSide);
    values[at] = 1 / static_cast<double>(1 + from_diagonal);
  }
  const Array real = upload(values.data(), {kSide, kSide}, DType::float64, own_order(), device,
                            real_part_of(dtype));
  return real.dtype() == dtype ? real : astype(real, dtype);
}

void start_likely_builds(const Device& device) {
  if (device.type != DeviceType::gpu || os::environment("GPULA_WARM_UP") == "0") return;
  std::uint64_t kernels = 0;
  for (const EmbeddedKernel& kernel : embedded_kernels()) kernels += fnv1a(kernel.source);
  const std::string key =
      text("warmed up ", in_host_language("R ", "Python "), device.profile, ' ', kernels);
  // Processes that start together leave it to the first.
  const std::string this_minute = text("begun in minute ", std::time(nullptr) / 60);
  const std::optional<std::string> state = recall(device, key);
  if (state == "done" || state == this_minute) return;
  // Where the cache cannot be written, every process would do it all again.
  if (!remember(device, key, this_minute)) return;
  const Toolchain* toolchain = toolchain_of(device);
  if (!toolchain || !toolchain->is_direct() || toolchain->jobs < 4) return;
  const auto programs = usual_programs(device, widest_real(device), {800, 4096});
  if (build_side_by_side(device, programs, Urgency::likely) == 0) remember(device, key, "done");
}

}  // namespace

std::int64_t warm_up(const Device& device, std::vector<DType> dtypes) {
  const char* name = in_host_language("gpuWarmUp", "warm_up");
  if (dtypes.empty())
    dtypes = device.has_double ? std::vector{DType::float64, DType::float32}
                               : std::vector{DType::float32};
  for (const DType dtype : dtypes) {
    require_dtype_support(name, dtype, device);
    if (is_floating(dtype)) continue;
    throw TypeError(
        text(name, " takes real and complex floating types, not ", host_name_of(dtype)));
  }
  BuildNotice::give_none();
  const std::int64_t built_before = counters(device).kernels_compiled;
  std::vector<NeededProgram> programs;
  for (const DType dtype : device.type == DeviceType::gpu ? dtypes : std::vector<DType>{}) {
    const auto more = usual_programs(device, dtype, {300, 801, 2048, 4096});
    programs.insert(programs.end(), more.begin(), more.end());
  }
  build_side_by_side(device, programs);

  const std::string task = "Building kernels for " + device.id;
  const auto steps = static_cast<double>(programs.size() + dtypes.size() * kUsualWork.size());
  double done = 0;
  // The one bar stands for all the waits inside.
  const auto step = [&](const auto& work) {
    check_interrupt();
    report_progress(task, done++ / steps);
    const HostSilence silence;
    work();
  };
  for (const NeededProgram& each : programs) {
    step([&] { return Module(device, each.program, each.group, each.least_group); });
  }
  // A real run makes the self-checks, and the builds that some drivers put off until a launch.
  for (const DType dtype : dtypes) {
    const Array a = positive_definite(device, dtype);
    for (const UsualWork work : kUsualWork) {
      check_interrupt();
      report_progress(task, done++ / steps);
      work(a);
      synchronize({a});
    }
  }
  report_progress(task, 1);
  return counters(device).kernels_compiled - built_before;
}

void warm_up_when_opened() { call_when_opened(start_likely_builds); }

}  // namespace gpula
