#include "factor/lu.hpp"

#include <algorithm>
#include <utility>

#include "device/progress.hpp"
#include "factor/cooperation.hpp"
#include "factor/group_checks.hpp"
#include "factor/panels.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {

namespace {

// A group too small to have an item for each row still holds this many.
constexpr std::int64_t kRowsAlone = 256;

// Whether updating all that is left after each panel costs less than gathering panels for a
// product.
bool is_small_update(const Array& a, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t kElementsToAMultiprocessor = 12'000;
  return rows <= 4 * kTile ||
         a.extent(0) * rows * columns <= a.device().multiprocessors * kElementsToAMultiprocessor;
}

LuFactors eliminate(const Array& a, std::int64_t factored, Cooperation& cooperation) {
  const std::int64_t count = a.extent(0);
  const std::int64_t m = a.extent(1);
  const std::int64_t n = a.extent(2);
  // A row takes 64 of the 128 registers that each of 512 items can have.
  const std::int64_t panel = a.dtype() == DType::complex128 ? kTile / 2 : kTile;
  const StackProgram program(
      Program("factor/lu.cl").define("PANEL", panel).define("ROWS_ALONE", kRowsAlone), a, kLuCheck,
      panel_group(a, 512));
  const std::int64_t height = program.group_size() < 2 * kTile ? kRowsAlone : program.group_size();
  const StackKernel getf2 = program.kernel("getf2");
  const StackKernel laswp = program.kernel("laswp");
  const auto for_each_row = [&] { return empty({count, m}, DType::int32, a.device()); };
  LuFactors lu{a, for_each_row(), for_each_row(), empty({count}, DType::int32, a.device())};
  const Array positions = for_each_row();
  const Array pivot_rows = for_each_row();
  const Array multipliers = new_stack(a, m, panel);
  // A row of the panel, and its Candidate.
  const std::int64_t words = panel * item_size(a.dtype()) / 4 + 4;

  // Of the columns from `next` to `to`, by the factored ones from `from` to `next`.
  const auto update = [&](std::int64_t from, std::int64_t next, std::int64_t to, bool has_u) {
    const Array u = block(a, from, next - from, next, to - next);
    if (!has_u) solve_lower(block(a, from, next - from, from, next - from), u, kUnitDiagonal);
    multiply_add(block(a, next, m - next, next, to - next),
                 block(a, next, m - next, from, next - from), u, -1, 1);
  };

  const Gathering gathering(a);
  Progress progress("LU factorisation");
  for (std::int64_t start = 0, end = 0; start < factored; start = end) {
    const bool is_small = is_small_update(a, m - start, n - start);
    end = is_small ? factored : std::min(factored, start + gathering.block_width(factored));
    for (std::int64_t first = start; first < end; first += panel) {
      const std::int64_t width = std::min(panel, end - first);
      const std::int64_t next = first + width;
      cooperation.run(getf2, {count, ceil_div(m - first, height), width + 1, height * panel, words},
                      Written{a}, Written{multipliers}, Written{positions}, Written{lu.pivots},
                      Written{pivot_rows}, Written{lu.order}, Written{lu.faults}, to_int(m),
                      to_int(first), to_int(width));
      const auto [from, to] = gathering.after_panel(start, first, next, end);
      const std::int64_t solved_end = is_small ? n : from == first ? to : next;
      const Work swapping(count * (ceil_div(solved_end - next, kSides) + ceil_div(next, kTile) +
                                   ceil_div(n - solved_end, kTile)),
                          kSides * width * (is_small ? m - first : width));
      laswp.run(swapping, Written{a}, multipliers, positions, lu.pivots, pivot_rows,
                Written{lu.order}, to_int(m), to_int(n), to_int(first), to_int(width),
                to_int(solved_end), int{is_small});
      if (!is_small) update(from, next, to, from == first);
    }
    if (is_small) break;
    update(start, end, n, false);
    progress.reach(share_factored(end, factored));
  }
  return lu;
}

}  // namespace

LuFactors getrf(const std::function<Array()>& working_copy, std::int64_t width) {
  std::optional<Array> first = working_copy();
  return cooperatively(first->device(), [&](Cooperation& cooperation) {
    return eliminate(first ? *std::exchange(first, std::nullopt) : working_copy(), width,
                     cooperation);
  });
}

SmallSolution gesv_small(const Array& a, const std::optional<Array>& b, double tolerance) {
  const std::int64_t n = a.extent(1);
  const std::int64_t columns = b.value_or(a).extent(2);
  const Array x = new_stack(a, n, columns);
  const Array reports = empty({a.extent(0), 2}, DType::int32, a.device());
  // The kernel must see the same sign, which a float could lose.
  tolerance = tolerance > 0 ? std::max(tolerance, 1e-30) : 0;
  const std::int64_t chunks = ceil_div(columns, kTile) + (tolerance > 0 ? 1 : 0);
  StackProgram(Program("factor/solve_small.cl"), a, kSmallSolveCheck, kTile)
      .kernel("gesv")
      .run({a.extent(0) * chunks, kTile * n * n}, a, b.value_or(a), Written{x}, Written{reports},
           to_int(n), to_int(columns), int{!b}, Scalar(tolerance));
  return {x, fetch<int>(reports, DType::int32)};
}

}  // namespace gpula
