#include "benchmark/trials.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "array/access.hpp"
#include "base/text.hpp"
#include "factor/refinement.hpp"
#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "gpula/reductions.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "ozaki/ozaki.hpp"
#include "ozaki/units.hpp"
#include "vcl/product.hpp"

namespace gpula {
namespace {

/// C = A B for column-major matrices.
using Multiply = std::function<void(const Array& a, const Array& b, const Array& c)>;

double cubed(std::int64_t n) { return std::pow(static_cast<double>(n), 3); }

Array random_matrix(std::int64_t rows, std::int64_t columns, DType dtype, const Device& device,
                    std::uint64_t seed) {
  Generator generator(seed);
  const Shape shape{rows, columns};
  return is_floating(dtype)
             ? generator.normal(shape, dtype, device, Order::column_major)
             : generator.integers(-128, 127, shape, dtype, device, Order::column_major);
}

double largest_difference(const Array& x, const Array& y) {
  return item(reduce(Reduction::max, elementwise("abs", {elementwise("subtract", {x, y})}))).real();
}

// Freivalds's test finds a wrong element anywhere. Products with vectors use no tier's kernel.
bool is_roughly_right(const Array& a, const Array& b, const Array& c) {
  const std::int64_t n = c.extent(0);
  const Array v = random_matrix(n, 1, c.dtype(), c.device(), 3);
  const double most =
      is_floating(c.dtype()) ? 64 * machine_epsilon(c.dtype()) * std::sqrt(cubed(n)) : 0;
  return largest_difference(matmul(c, v), matmul(a, matmul(b, v))) <= most;
}

// The largest error, relative to |A| |B|, among some elements that the host sums more precisely.
double sampled_error(const Array& a, const Array& b, const Array& c) {
  constexpr std::int64_t kLines = 8;
  const std::int64_t n = c.extent(0);
  const auto some = [&](const Array& matrix, int axis) {
    return slice(matrix, axis, 0, kLines, (n - 1) / (kLines - 1));
  };
  const std::vector<double> rows = fetch(some(a, 0));
  const std::vector<double> columns = fetch(transpose(some(b, 1)));
  const std::vector<double> found = fetch(some(some(c, 0), 1));
  double largest = 0;
  for (std::int64_t at = 0; at < kLines * kLines; ++at) {
    long double sum = 0;
    long double size = 0;
    for (std::int64_t k = 0; k < n; ++k) {
      const long double term =
          static_cast<long double>(rows[at / kLines * n + k]) * columns[at % kLines * n + k];
      sum += term;
      size += std::abs(term);
    }
    largest = std::max(largest, static_cast<double>(std::abs(found[at] - sum) / size));
  }
  return largest;
}

Trial product_trial(const Device& device, DType dtype, std::string method,
                    const Multiply& multiply) {
  const bool is_real = is_floating(dtype);
  return {text(is_real ? name_in(Dialect::r, dtype) : "integer", " product"), std::move(method),
          is_real ? "FLOP" : "OP", is_real ? 16 * machine_epsilon(dtype) : 0,
          [=, &device](std::int64_t n) {
            const Array a = random_matrix(n, n, dtype, device, 1);
            const Array b = random_matrix(n, n, dtype, device, 2);
            const Array c = full({n, n}, 0, dtype, device, Order::column_major);
            return TrialRun{
                [=] {
                  multiply(a, b, c);
                  synchronize({c});
                },
                [=] { return is_roughly_right(a, b, c) ? sampled_error(a, b, c) : NAN; },
                2 * cubed(n)};
          }};
}

Multiply by_family(KernelFamily family) {
  return [=](const Array& a, const Array& b, const Array& c) {
    const Gemm product{expand_axis(a, 0), expand_axis(b, 0), expand_axis(c, 0)};
    const std::optional<GemmPlan> plan = trusted_plan(product, family);
    if (!plan) throw DeviceError("its kernel failed the self-check");
    run_plan(product, *plan);
  };
}

Multiply by_int8(ozaki::Scope scope) {
  return [=](const Array& a, const Array& b, const Array& c) {
    if (!ozaki::is_trusted(c.device(), c.dtype())) {
      throw DeviceError("its kernels failed the self-check");
    }
    ozaki::Job job{a, b, c};
    job.is_forced = true;
    if (!ozaki::multiply(job, scope)) throw MemoryError("no room for its workspace");
  };
}

const char* method_of(KernelFamily family) {
  switch (family) {
    case KernelFamily::tensor:
      return "tensor, sums in doubles";
    case KernelFamily::split:
      return "tensor, three tf32 products";
    case KernelFamily::wgmma:
      return "tensor, three tf32 products by wgmma";
    default:
      return "portable";
  }
}

void add_product_trials(const Device& device, DType dtype, std::vector<Trial>& trials) {
  if (dtype == DType::float64) {
    trials.push_back(product_trial(device, dtype, "ozaki", by_int8(ozaki::Scope::guarded)));
  }
  // The tensor tier is tried wherever it could be forced.
  const std::string forced = device.compute_capability >= 80 ? "tensor" : "";
  for (const KernelFamily family : kernel_families(device, dtype, forced)) {
    trials.push_back(product_trial(device, dtype, method_of(family), by_family(family)));
  }
  trials.push_back(product_trial(device, dtype, "viennacl", viennacl_product));
}

Trial unit_trial(const Device& device, const ozaki::Unit& unit) {
  return {"int8 self-check", unit.name, "", 0, [=, &device](std::int64_t) {
            const auto check = [=, &device] {
              if (const auto fault = ozaki::check_unit(device, unit)) throw DeviceError(*fault);
            };
            return TrialRun{check, [] { return 0.0; }, 0};
          }};
}

Trial solve_trial(const Device& device, bool refines) {
  const DType dtype = widest_real(device);
  return {text(name_in(Dialect::r, dtype), " solve"), refines ? "LU in floats, refined" : "LU",
          "FLOP", 1000 * machine_epsilon(dtype), [=, &device](std::int64_t n) {
            // A strong diagonal keeps the condition within the reach of floats.
            const Array a = random_matrix(n, n, dtype, device, 1);
            assign(diagonal(a), Scalar(2 * std::sqrt(static_cast<double>(n))));
            const Array b = random_matrix(n, 1, dtype, device, 2);
            const auto x = std::make_shared<Array>(b);
            const auto run = [=] {
              if (refines) {
                const auto found = refined_solution(expand_axis(a, 0), expand_axis(b, 0), 0);
                if (!found) throw DeviceError("the corrections stalled");
                *x = select(*found, 0, 0);
              } else {
                const Lu lu = lu_factor(a);
                *x = lu_solve(lu.factors, lu.pivots, b);
              }
              synchronize({*x});
            };
            const auto error = [=] {
              const Array sizes = matmul(elementwise("abs", {a}), elementwise("abs", {*x}));
              return largest_difference(matmul(a, *x), b) /
                     item(reduce(Reduction::max, sizes)).real();
            };
            return TrialRun{run, error, 2 * cubed(n) / 3};
          }};
}

Trial copy_trial(const Device& device, bool through_host) {
  return {"copy", through_host ? "to the host and back" : "on the device, read and written", "B", 0,
          [=, &device](std::int64_t n) {
            const Array from = random_matrix(n, n, DType::float32, device, 1);
            const auto to = std::make_shared<Array>(from);
            const auto host = std::make_shared<std::vector<float>>(through_host ? n * n : 0);
            const auto run = [=] {
              if (through_host) download(from, host->data(), Order::column_major);
              *to = through_host ? upload(host->data(), from.shape(), from.dtype(),
                                          Order::column_major, from.device())
                                 : copy(from);
              synchronize({*to});
            };
            return TrialRun{run, [=] { return largest_difference(from, *to); },
                            2 * static_cast<double>(from.bytes())};
          }};
}

}  // namespace

std::vector<Trial> trials_for(const Device& device) {
  std::vector<Trial> trials;
  if (device.has_double) add_product_trials(device, DType::float64, trials);
  add_product_trials(device, DType::float32, trials);
  trials.push_back(
      product_trial(device, DType::int32, "int8 units, exact", by_int8(ozaki::Scope::exact)));
  for (const ozaki::Unit& unit : ozaki::units_of(device))
    trials.push_back(unit_trial(device, unit));
  trials.push_back(solve_trial(device, false));
  if (device.has_double) trials.push_back(solve_trial(device, true));
  trials.push_back(copy_trial(device, false));
  trials.push_back(copy_trial(device, true));
  return trials;
}

}  // namespace gpula
