#include "gpula/benchmark.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "benchmark/trials.hpp"
#include "gpula/linalg.hpp"
#include "gpula/resources.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kLeastSide = 256;
constexpr std::int64_t kMostSide = 8192;
// ViennaCL's product is one launch, which must stay well short of a watchdog's patience.
constexpr double kMostSecondsForARun = 1;

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Measurement {
  std::int64_t n = 0;
  double seconds = INFINITY;
  double amount = 0;
  double error = 0;
  /// Why it failed.
  std::string fault;
};

// The first run builds the kernels, and learns their pace.
Measurement measure_at(const Trial& trial, std::int64_t n) {
  const TrialRun work = trial.prepare(n);
  work.run();
  Measurement found;
  const Stopwatch all_runs;
  // One stall on a busy machine must not end a line at its smallest size.
  const int fewest = n == kLeastSide ? 3 : 1;
  for (int run = 0; !trial.unit.empty() && run < 5; ++run) {
    if (run >= fewest && all_runs.seconds() >= 0.2) break;
    check_interrupt();
    const Stopwatch one_run;
    work.run();
    found.seconds = std::min(found.seconds, one_run.seconds());
  }
  found.n = n;
  found.amount = work.amount;
  found.error = work.error();
  if (!(found.error <= trial.most_error)) found.fault = "it computed a wrong result";
  return found;
}

// The last size that is reached in about `seconds`, or the first that fails. The smallest size's
// time, which goes on builds, does not count.
Measurement measure(const Trial& trial, const Device& device, double seconds) {
  Stopwatch watch;
  Measurement found;
  for (std::int64_t n = kLeastSide; n <= kMostSide; n *= 2) {
    try {
      found = measure_at(trial, n);
    } catch (const MemoryError&) {
      break;
    } catch (const DeviceError& error) {
      found.n = n;
      found.fault = error.what();
    }
    if (n == kLeastSide) watch = {};
    const double next_run = 8 * found.seconds;
    // The next size's operands and workspaces come to about eight matrices of doubles.
    const bool has_room =
        8 * (4 * n * n * 8) <= memory_limit(device) && 4 * n * n * 8 <= device.max_buffer_bytes;
    if (!found.fault.empty() || !has_room || next_run > kMostSecondsForARun ||
        watch.seconds() + 4 * next_run > seconds) {
      break;
    }
  }
  return found;
}

std::string in_digits(double value, int digits) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::setprecision(digits) << value;
  return out.str();
}

std::string speed_text(const Trial& trial, const Measurement& found) {
  const double rate = found.amount / found.seconds;
  const bool is_tera = rate >= 0.9995e12;
  return text(in_digits(rate / (is_tera ? 1e12 : 1e9), 3), is_tera ? " T" : " G", trial.unit, "/s");
}

std::string table_row(const Trial& trial, const Measurement& found) {
  const bool is_timed = found.n > 0 && found.fault.empty() && !trial.unit.empty();
  const char* verdict = !found.fault.empty() ? "FAILED" : found.n == 0 ? "no memory" : "ok";
  return text("| ", trial.work, " | ", trial.method, " | ",
              found.n > 0 && !trial.unit.empty() ? text(found.n) : "", " | ",
              is_timed ? speed_text(trial, found) : "", " | ",
              is_timed ? in_digits(found.error, 2) : "", " | ", verdict, " |\n");
}

std::string report_heading(const Device& device) {
  std::string heading =
      text("gpula ", GPULA_VERSION, " on ", device.name, " (", device.id, ")\n\n- ", device.version,
           ", driver ", device.driver_version, "\n- ", device.multiprocessors,
           " multiprocessors at ", device.clock_mhz, " MHz, ", device.memory_bytes >> 20, " MiB, ",
           !device.has_double       ? "no"
           : device.has_slow_double ? "slow"
                                    : "fast",
           " doubles\n");
  for (const char* name : {"GPULA_GEMM", "GPULA_INT8", "GPULA_PROFILE", "GPULA_MEMORY_LIMIT"}) {
    if (const auto value = os::environment(name)) heading += text("- ", name, "=", *value, "\n");
  }
  return heading;
}

std::string tiers_in_use(const Device& device) {
  try {
    return text("- Large products use ",
                device.has_double ? product_tier(device, DType::float64) + " for doubles and " : "",
                product_tier(device, DType::float32), " for floats\n");
  } catch (const MemoryError&) {
    return "";
  }
}

}  // namespace

Benchmark benchmark(const Device& device, double seconds) {
  if (!(seconds > 0)) throw ValueError(text("the benchmark needs a positive time, not ", seconds));
  const std::string task = "Measuring " + device.id;
  const std::string heading = report_heading(device) + tiers_in_use(device);
  const std::vector<Trial> trials = trials_for(device);
  std::string table = "| Work | Method | n | Speed | Error | Check |\n|---|---|---|---|---|---|\n";
  std::string faults;
  for (std::size_t done = 0; done < trials.size(); ++done) {
    report_progress(task, static_cast<double>(done) / static_cast<double>(trials.size()));
    const Trial& trial = trials[done];
    const Measurement found = measure(trial, device, seconds / static_cast<double>(trials.size()));
    table += table_row(trial, found);
    if (found.fault.empty()) continue;
    faults += text("\nThe ", trial.work, " (", trial.method, ") failed:\n\n```\n",
                   found.fault.substr(0, 1000), "\n```\n");
  }
  release_cached_memory(device);
  report_progress(task, 1);
  return {text(heading, "\n", table, faults), faults.empty()};
}

}  // namespace gpula
