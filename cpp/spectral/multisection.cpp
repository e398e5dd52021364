// Values without vectors: see kernels/spectral/multisection.cl.

#include <cmath>

#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "ops/numerics.hpp"
#include "spectral/band_solvers.hpp"
#include "spectral/group_checks.hpp"
#include "spectral/teams.hpp"

namespace gpula {
namespace {

// Rows that an item may go through in one launch: 0.1 s on a card with slow doubles.
constexpr std::int64_t kMostRowsInLaunch = 1 << 18;

Array multisect(const Array& band, const Array& exponents, bool is_singular) {
  const Device& device = band.device();
  const std::int64_t count = band.extent(0);
  const std::int64_t n = band.extent(1);
  const std::int64_t wanted = is_singular ? n / 2 : n;
  const StackProgram program(Program("spectral/multisection.cl"), band,
                             group_check(SpectralFamily::multisection, band.dtype()));
  // A team of k does k times the work for log2(k + 1) times the digits, so it only fills idle room.
  const int team = team_size(device, program.group_size(), count * wanted, 1, 32,
                             device.has_slow_double && band.dtype() == DType::float64 ? 32 : 256);
  // From the widest first bracket, that of the tallest matrix's R, to the kernel's resolution.
  const double bits =
      std::log2(0x1p22 * static_cast<double>(n) / std::pow(machine_epsilon(band.dtype()), 2));
  const auto most_rounds = static_cast<std::int64_t>(bits / std::log2(team + 1)) + 2;
  const std::int64_t rounds = std::clamp<std::int64_t>(kMostRowsInLaunch / n, 1, most_rounds);

  const Array brackets = empty({count * wanted, 2}, band.dtype(), device);
  Array values = empty({count, wanted}, band.dtype(), device);
  Work work(ceil_div(count * wanted * team, program.group_size()),
            3 * n * rounds * program.group_size());
  work.is_even = rounds == most_rounds;
  for (std::int64_t done = 0; done < most_rounds; done += rounds) {
    program.kernel("multisect")
        .run(work, band, count, to_int(n), to_int(wanted), int{is_singular}, team, int{done == 0},
             to_int(rounds), Written{brackets}, exponents, Written{values});
  }
  return values;
}

}  // namespace

Array tridiagonal_eigenvalues(const Array& band, const Array& exponents) {
  return multisect(band, exponents, false);
}

Array bidiagonal_singular_values(const Array& band, const Array& exponents) {
  return multisect(band, exponents, true);
}

}  // namespace gpula
