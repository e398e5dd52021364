#include "factor/triangular.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

// An upper triangle is a lower one read backwards.
void solve_by_halves(const StackKernel& leaf, const Array& t, const Array& b, bool lower,
                     Diagonal diagonal) {
  const std::int64_t n = b.extent(1);
  const std::int64_t columns = b.extent(2);
  if (n <= kTile) {
    return leaf.run({b.extent(0) * ceil_div(columns, kTile), kTile * kTile * kTile},
                    lower ? t : flip(flip(t, 1), 2), Written{lower ? b : flip(b, 1)}, to_int(n),
                    to_int(columns), static_cast<int>(diagonal));
  }
  const std::int64_t middle = ceil_div(n, 2 * kTile) * kTile;
  struct Part {
    std::int64_t start, size;
  };
  Part early{0, middle};
  Part late{middle, n - middle};
  if (!lower) std::swap(early, late);
  const auto of_t = [&](Part rows, Part other) {
    return block(t, rows.start, rows.size, other.start, other.size);
  };
  const auto of_b = [&](Part rows) { return block(b, rows.start, rows.size, 0, columns); };
  solve_by_halves(leaf, of_t(early, early), of_b(early), lower, diagonal);
  multiply_add(of_b(late), of_t(late, early), of_b(early), -1, 1);
  solve_by_halves(leaf, of_t(late, late), of_b(late), lower, diagonal);
}

}  // namespace

void solve_lower(const Array& t, const Array& b, Diagonal diagonal) {
  if (b.size() > 0)
    solve_by_halves(StackProgram(Program("factor/triangular.cl"), b).kernel("solve_lower"), t, b,
                    true, diagonal);
}

void solve_upper(const Array& t, const Array& b, Diagonal diagonal) {
  if (b.size() > 0)
    solve_by_halves(StackProgram(Program("factor/triangular.cl"), b).kernel("solve_lower"), t, b,
                    false, diagonal);
}

Array solve_triangular(const Array& a, const Array& b, Triangle triangle, bool unit_diagonal) {
  const char* name = in_host_language("backsolve", "solve_triangular");
  require_square(name, a);
  const System system = System::of(name, a, b);
  if (!unit_diagonal) {
    const std::vector<double> pivots = fetch(diagonal(system.a));
    if (const auto zero = std::find(pivots.begin(), pivots.end(), 0); zero != pivots.end()) {
      const std::int64_t place = (zero - pivots.begin()) % a.extent(-1);
      throw LinAlgError(text("singular matrix in '", name, "'. First zero in diagonal [",
                             place + (host().language == Dialect::r ? 1 : 0), "]"));
    }
  }
  const Array x = working_copy(system.b);
  const auto solver = triangle == Triangle::lower ? solve_lower : solve_upper;
  solver(system.a, x, unit_diagonal ? Diagonal::unit : Diagonal::given);
  return system.result(x);
}

}  // namespace gpula
