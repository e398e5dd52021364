#include "ozaki/scheme.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "discovery/stand_in.hpp"
#include "ops/host_vectors.hpp"
#include "ozaki/blocks.hpp"

namespace gpula::ozaki {
namespace {

struct Plan {
  Planes planes;
  Widths widths;
  /// For each tile, the moduli that it needs, if the guard has run.
  std::optional<Array> needs = std::nullopt;
  std::int64_t native_tiles = 0;
  double seconds = 0;
};

Module guard_module(const Device& device) {
  return {device, program_for("ozaki/guard.cl", device, DType::float64)};
}

// Fills in `needs`, and returns how many tiles have each need.
std::vector<int> run_guard(const Unit& unit, const Job& job, const Operands& operands,
                           bool is_exact, const Array& needs) {
  const Device& device = job.c.device();
  std::vector<Widths> widths;
  for (int count = 1; count <= kMostModuli; ++count) {
    widths.push_back(widths_for(count, operands.exact_widths()));
  }
  const Array allowed = as_bytes(widths, device);
  const Module module = guard_module(device);
  const Side& a = operands.a;
  const Side& b = operands.b;
  const auto judge = [&](const Target& target, const Array& sums) {
    module.kernel("guard").launch_items(
        std::int64_t{32} * target.tiles_down * target.tiles_across, 64,
        Arguments::of(readable(sums), int{!is_exact}, target, readable(a.values), a.operand,
                      readable(a.lines), readable(b.values), b.operand, readable(b.lines),
                      std::sqrt(static_cast<float>(a.operand.depth)), readable(allowed),
                      writable(needs)));
  };
  is_exact ? judge(target_of(job), allowed)
           : Blocks(unit, job, operands, {Planes::magnitudes}).run(judge);
  const Array counts = zeroed(kMostModuli + 2, device);
  module.kernel("tally").launch_items(
      ceil_div(needs.size(), 16), 16,
      Arguments::of(readable(needs), static_cast<int>(needs.size()), writable(counts)));
  return fetch<int>(counts, DType::int32);
}

// The plan that holds every usable line exactly. It may have more moduli than there are.
Plan exact_plan(const Operands& operands, const Costs& costs) {
  const Widths widths = operands.exact_widths();
  const bool fit_bytes =
      std::max(operands.a.summary.element_bits, operands.b.summary.element_bits) <= 7;
  const Planes planes =
      fit_bytes ? Planes{Planes::small_integers} : Planes{Planes::residues, count_for(widths)};
  return {planes, widths, std::nullopt, 0,
          planes.count > kMostModuli ? INFINITY : costs.products(planes.count)};
}

Plan guarded_plan(const Unit& unit, const Costs& costs, const Job& job, const Operands& operands) {
  Plan best = exact_plan(operands, costs);
  const Widths exact = operands.exact_widths();
  constexpr int kUsualWidth = 56 * kBit;
  const int likely = count_for({std::min(exact.a, kUsualWidth), std::min(exact.b, kUsualWidth)});
  // A rehearsal reads zeros, and should prepare for ordinary data.
  const bool is_exact =
      !is_stand_in(job.c.device()) && best.seconds <= costs.guard() + costs.products(likely);
  if (is_exact && operands.a.summary.unusable_lines + operands.b.summary.unusable_lines == 0) {
    return best;
  }

  const Target whole = target_of(job);
  const Array needs = zeroed(std::int64_t{whole.tiles_down} * whole.tiles_across, job.c.device());
  const std::vector<int> tiles = run_guard(unit, job, operands, is_exact, needs);
  std::int64_t failing = tiles[kMostModuli + 1];
  if (is_exact) return {best.planes, exact, needs, failing, best.seconds + costs.repairs(failing)};
  best.seconds = INFINITY;
  for (int count = kMostModuli; count > 0; failing += tiles[count--]) {
    const double seconds = costs.products(count) + costs.repairs(failing);
    if (seconds >= best.seconds) continue;
    best = {{Planes::residues, count}, widths_for(count, exact), needs, failing, seconds};
  }
  return best;
}

Plan plan_for(const Unit& unit, const Costs& costs, const Job& job, Scope scope,
              Operands& operands) {
  if (job.c.dtype() == DType::boolean) return {{Planes::magnitudes}, {}};
  // Bytes that wrap are their own residues.
  if (item_size(job.c.dtype()) == 1) return {{Planes::residues}, {}};

  survey(operands, job.symmetric);
  if (scope == Scope::exact) {
    Plan plan = exact_plan(operands, costs);
    if (operands.a.summary.unusable_lines + operands.b.summary.unusable_lines > 0) {
      plan.seconds = INFINITY;
    }
    return plan;
  }
  Plan plan = guarded_plan(unit, costs, job, operands);
  // A second attempt is made only if it costs a small part of what it may save.
  const double saving = std::min(plan.seconds, costs.native()) - costs.products(kUsualModuli);
  if (job.symmetric || plan.native_tiles == 0 ||
      saving < 4 * (costs.guard() + 2 * costs.survey())) {
    return plan;
  }
  Operands balanced = operands;
  balance(balanced);
  survey(balanced, false);
  Plan other = guarded_plan(unit, costs, job, balanced);
  if (other.seconds >= plan.seconds) return plan;
  operands = balanced;
  return other;
}

Arguments& add_factors(Arguments& arguments, const Job& job) {
  const DType dtype = job.c.dtype();
  for (const double factor : {job.alpha, job.beta}) {
    arguments.add_bytes(Scalar(factor).to(dtype).data(), item_size(dtype));
  }
  return arguments;
}

void carry_out(const Plan& plan, const Blocks& blocks, const Job& job, const Operands& operands,
               const Array& repairs) {
  const Device& device = job.c.device();
  const Side& a = operands.a;
  const Side& b = operands.b;
  const int count = plan.planes.kind == Planes::residues ? plan.planes.count : 0;
  const Finish finish{job.alpha == -1, std::abs(job.alpha) != 1, job.beta != 0,
                      job.c.dtype() == DType::boolean};
  const Module module(device, program_for("ozaki/rebuild.cl", device, job.c.dtype()));
  blocks.run([&](const Target& target, const Array& sums) {
    const std::int64_t runs = std::int64_t{kTileRuns} * target.tiles_down * target.tiles_across;
    if (count > 0 && target.parts > 1) {
      module.kernel("fold_parts")
          .launch_items(runs * count, target.parts,
                        Arguments::of(writable(sums), target, readable(blocks.moduli()), count));
    }
    Arguments arguments =
        Arguments::of(readable(sums), target, readable(blocks.moduli()), count, readable(a.lines),
                      readable(b.lines), plan.widths, int{plan.native_tiles > 0},
                      readable(plan.needs.value_or(sums)), writable(repairs), finish);
    add_factors(arguments, job).add(writable(job.c));
    module.kernel("rebuild").launch_items(runs, 8 + count, arguments);
  });
  if (plan.native_tiles == 0) return;
  Arguments arguments =
      Arguments::of(readable(repairs), static_cast<int>(plan.native_tiles), readable(a.values),
                    a.operand, readable(b.values), b.operand, target_of(job));
  guard_module(device).kernel("repair").launch_items(
      256 * plan.native_tiles, a.operand.depth, add_factors(arguments, job).add(writable(job.c)));
}

}  // namespace

std::optional<Report> multiply_on(const Unit& unit, const Costs& costs, const Job& job,
                                  Scope scope) {
  Operands operands(job);
  std::optional<Plan> plan;
  std::optional<Array> repairs;
  std::optional<Blocks> blocks;
  try {
    // Tables and verdicts are no transfers of the user's.
    const Uncounted uncounted;
    plan = plan_for(unit, costs, job, scope, operands);
    if (plan->seconds >= costs.native()) return std::nullopt;
    operands.a.operand.width = plan->widths.a;
    operands.b.operand.width = plan->widths.b;
    repairs = zeroed(1 + plan->native_tiles, job.c.device());
    blocks.emplace(unit, job, operands, plan->planes);
  } catch (const MemoryError&) {
    // A native kernel needs no workspace.
    return std::nullopt;
  }
  // With next to no memory left, the launches alone would take longer.
  if (costs.launches(blocks->count()) >= costs.native()) return std::nullopt;
  carry_out(*plan, *blocks, job, operands, *repairs);
  return Report{plan->planes.count, plan->native_tiles};
}

}  // namespace gpula::ozaki
