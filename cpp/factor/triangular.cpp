#include "factor/triangular.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/group_checks.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/solvers.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

StackProgram triangular_program(const Array& like) {
  return {Program("factor/triangular.cl"), like, kTriangularCheck};
}

// An upper triangle is a lower one read backwards.
void solve_by_halves(const StackKernel& trsm, const GemmOperand& t, const Array& b, bool lower,
                     Diagonal diagonal) {
  const std::int64_t n = b.extent(1);
  const std::int64_t columns = b.extent(2);
  const std::int64_t groups = b.extent(0) * ceil_div(columns, kSides);
  // Few groups are limited by launches, and many by arithmetic, which a product does faster.
  const std::int64_t largest = groups <= b.device().multiprocessors ? 512 : 128;
  if (n <= largest) {
    return trsm.run({groups, kSides * n * (n + kTile)},
                    lower ? t.matrices : flip(flip(t.matrices, 1), 2),
                    Written{lower ? b : flip(b, 1)}, to_int(n), to_int(columns), int{diagonal},
                    int{t.is_conjugated});
  }
  const std::int64_t middle = ceil_div(n, 2 * largest) * largest;
  struct Part {
    std::int64_t start, size;
  };
  Part early{0, middle};
  Part late{middle, n - middle};
  if (!lower) std::swap(early, late);
  const auto of_t = [&](Part rows, Part other) {
    return GemmOperand(block(t.matrices, rows.start, rows.size, other.start, other.size),
                       t.is_conjugated);
  };
  const auto of_b = [&](Part rows) { return block(b, rows.start, rows.size, 0, columns); };
  solve_by_halves(trsm, of_t(early, early), of_b(early), lower, diagonal);
  multiply_add(of_b(late), of_t(late, early), of_b(early), -1, 1);
  solve_by_halves(trsm, of_t(late, late), of_b(late), lower, diagonal);
}

}  // namespace

void solve_lower(const GemmOperand& t, const Array& b, Diagonal diagonal) {
  if (b.size() > 0) solve_by_halves(triangular_program(b).kernel("trsm"), t, b, true, diagonal);
}

void solve_upper(const GemmOperand& t, const Array& b, Diagonal diagonal) {
  if (b.size() > 0) solve_by_halves(triangular_program(b).kernel("trsm"), t, b, false, diagonal);
}

Array take_rows(const std::optional<Array>& b, const Array& order, const Array& like) {
  const std::int64_t rows = order.extent(1);
  Array x = new_stack(like, rows, b ? b->extent(2) : rows);
  triangular_program(x)
      .kernel("take_rows")
      .run_items(x.size(), 8, Written{x}, b.value_or(x), order, to_int(rows), to_int(x.extent(2)),
                 x.size(), int{!b});
  return x;
}

Array solve_triangular(const Array& a, const Array& b, Triangle triangle, bool unit_diagonal) {
  const BuildAhead ahead("triangular", {&a, &b},
                         [&](auto& like) { solve_triangular(like[0], like[1], triangle, true); });
  const char* name = in_host_language("backsolve", "solve_triangular");
  require_square(name, a);
  const System system = System::of(name, a, b);
  if (!unit_diagonal) {
    const std::vector<double> pivots =
        fetch(kind_of(a.dtype()) == Kind::complex ? elementwise("abs", {diagonal(system.a)})
                                                  : diagonal(system.a));
    if (const auto zero = std::find(pivots.begin(), pivots.end(), 0); zero != pivots.end()) {
      const std::int64_t place = (zero - pivots.begin()) % a.extent(-1);
      throw LinAlgError(text("singular matrix in '", name, "'. First zero in diagonal [",
                             place + (host().language == Dialect::r ? 1 : 0), "]"));
    }
  }
  const Array x = working_copy(system.b);
  const auto solver = triangle == Triangle::lower ? solve_lower : solve_upper;
  solver(system.a, x, unit_diagonal ? kUnitDiagonal : kGivenDiagonal);
  return system.result(x);
}

}  // namespace gpula
