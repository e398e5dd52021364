// Incomplete factorisations: ViennaCL finds them, and kernels/sparse/triangular.cl applies them.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"
#include "device/group_check.hpp"
#include "gpula/elementwise.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"
#include "sparse/preconditioners.hpp"

namespace gpula {
namespace {

[[noreturn]] void refuse_breakdown(std::string_view name) {
  throw LinAlgError(text("the preconditioner '", name, "' met a pivot that is ",
                         name == "ichol0" ? "not positive" : "zero",
                         ". Use another, or 'none' with GMRES."));
}

SparseMatrix sent_rows(const HostRows& rows, const Array& like) {
  const auto n = static_cast<std::int64_t>(rows.size());
  return {{n, n},
          send_indices(rows.starts, like.device()),
          send_indices(rows.columns, like.device()),
          send(rows.values, {static_cast<std::int64_t>(rows.values.size())}, like)};
}

bool solves_levels_correctly(const Device& device);

const GroupCheck kSparseTriangleCheck{"sparse triangles", solves_levels_correctly};

/// One side of a matrix, ready to be solved with.
class SparseTriangle {
 public:
  /// With `pivots` empty, the matrix's own diagonal serves.
  SparseTriangle(std::string_view name, const HostRows& matrix, Triangle side, const Array& like,
                 std::vector<double> pivots = {}) {
    const std::size_t n = matrix.size();
    const bool own_pivots = pivots.empty();
    pivots.resize(n);
    HostRows strict{{0}, {}, {}};
    for (std::size_t row = 0; row < n; ++row) {
      for (unsigned at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
        const unsigned column = matrix.columns[at];
        if (column == row && own_pivots) pivots[row] = matrix.values[at];
        if (side == Triangle::lower ? column >= row : column <= row) continue;
        strict.columns.push_back(column);
        strict.values.push_back(matrix.values[at]);
      }
      strict.starts.push_back(strict.columns.size());
    }
    const SparseMatrix sent = sent_rows(strict, like);
    const Array diagonal = send(pivots, {sent.extent(0)}, like);
    if (!is_all_finite(sent.values()) || !is_all_finite(divided(diagonal, diagonal))) {
      refuse_breakdown(name);
    }
    const std::vector<unsigned> order = schedule(strict, side);
    arrays_ = {sent.starts(),
               sent.columns(),
               sent.values(),
               diagonal,
               send_indices(order, like.device()),
               send_indices(level_starts_, like.device())};
  }

  /// Overwrites a contiguous vector at the start of its buffer.
  void solve(const Array& x) const {
    // A display's driver ends a kernel that runs for long.
    constexpr int kMostLevelsAtOnce = 4096;
    const auto groups_for = [&](int level) {
      const std::int64_t rows = level_starts_[level + 1] - level_starts_[level];
      return rows <= 512 ? 1 : ceil_div(rows, 256);
    };
    const Device& device = x.device();
    const Kernel kernel =
        Module(device, Program("sparse/triangular.cl").define("T", kernel_type(x.dtype())),
               trusted_group_size(device, kSparseTriangleCheck, group_size_for(device)))
            .kernel("solve_levels");
    const int levels = static_cast<int>(level_starts_.size()) - 1;
    for (int first = 0, end = 1; first < levels; first = end++) {
      while (end < levels && end - first < kMostLevelsAtOnce && groups_for(first) == 1 &&
             groups_for(end) == 1) {
        ++end;
      }
      Arguments arguments;
      for (const Array& array : arrays_) arguments.add(readable(array));
      const std::int64_t groups = groups_for(first);
      arguments.add(first).add(end).add(groups).add(writable(x));
      const std::int64_t rows = level_starts_[end] - level_starts_[first];
      kernel.launch({groups, 32 * rows / groups}, arguments);
    }
  }

 private:
  // Orders the rows by level: one more than the highest of the rows that each needs.
  std::vector<unsigned> schedule(const HostRows& strict, Triangle side) {
    const std::size_t n = strict.size();
    std::vector<unsigned> levels(n);
    for (std::size_t step = 0; step < n; ++step) {
      const std::size_t row = side == Triangle::lower ? step : n - 1 - step;
      for (unsigned at = strict.starts[row]; at < strict.starts[row + 1]; ++at) {
        levels[row] = std::max(levels[row], levels[strict.columns[at]] + 1);
      }
    }
    level_starts_.assign(*std::max_element(levels.begin(), levels.end()) + 2, 0);
    for (const unsigned level : levels) ++level_starts_[level + 1];
    std::partial_sum(level_starts_.begin(), level_starts_.end(), level_starts_.begin());
    std::vector<unsigned> order(n);
    std::vector<unsigned> next = level_starts_;
    for (std::size_t row = 0; row < n; ++row) order[next[levels[row]]++] = row;
    return order;
  }

  std::vector<unsigned> level_starts_;
  std::vector<Array> arrays_;
};

// Each row adds the one 67 before it, which is another item's in the level before.
bool solves_levels_correctly(const Device& device) {
  constexpr unsigned kRows = 600;
  constexpr unsigned kLag = 67;
  std::vector<double> expected = check_values(kRows);
  const Array x = send(expected, {kRows}, widest_real(device), device);
  HostRows rows{{0}, {}, {}};
  for (unsigned row = 0; row < kRows; ++row) {
    if (row >= kLag) {
      rows.columns.push_back(row - kLag);
      rows.values.push_back(-1);
      expected[row] += expected[row - kLag];
    }
    rows.starts.push_back(rows.columns.size());
  }
  SparseTriangle("check", rows, Triangle::lower, x, std::vector<double>(kRows, 1)).solve(x);
  return fetch(x) == expected;
}

LinearMap solving_with(SparseTriangle lower, SparseTriangle upper) {
  return [lower = std::move(lower), upper = std::move(upper)](const Array& b) {
    Array x = copy(b);
    lower.solve(x);
    upper.solve(x);
    return x;
  };
}

// ViennaCL searches rows entry by entry and cannot be interrupted, so long rows would hang it.
void require_short_rows(std::string_view name, const HostRows& a) {
  const auto length = [&](std::size_t row) -> double { return a.starts[row + 1] - a.starts[row]; };
  double steps = 0;
  double longest = 0;
  for (std::size_t row = 0; row < a.size(); ++row) {
    longest = std::max(longest, length(row));
    for (unsigned at = a.starts[row]; at < a.starts[row + 1]; ++at) {
      steps += length(row) * length(a.columns[at]);
    }
  }
  if (steps <= 1e10 + 1e4 * static_cast<double>(a.values.size())) return;
  throw LinAlgError(text("the preconditioner '", name, "' would take too long on rows of up to ",
                         longest, " entries. Use 'jacobi' or 'none'."));
}

void scale_rows(HostRows& a, const std::vector<double>& factors, bool divide) {
  for (std::size_t row = 0; row < a.size(); ++row) {
    const double factor = divide ? 1 / factors[row] : factors[row];
    for (unsigned at = a.starts[row]; at < a.starts[row + 1]; ++at) a.values[at] *= factor;
  }
}

// ViennaCL's rule for dropping an entry depends on the scale of its row.
LinearMap thresholded_lu(HostRows a, const Array& like) {
  std::vector<double> sizes(a.size());
  for (std::size_t row = 0; row < a.size(); ++row) {
    for (unsigned at = a.starts[row]; at < a.starts[row + 1]; ++at) {
      sizes[row] = std::max(sizes[row], std::abs(a.values[at]));
    }
    if (sizes[row] == 0) refuse_breakdown("ilut");
  }
  scale_rows(a, sizes, true);
  std::optional<HostFactors> factors = viennacl_ilut(a);
  if (!factors) refuse_breakdown("ilut");
  scale_rows(factors->lower, sizes, false);
  return solving_with({"ilut", factors->lower, Triangle::lower, like, sizes},
                      {"ilut", factors->upper, Triangle::upper, like});
}

}  // namespace

LinearMap incomplete_factorisation(std::string_view name, const SparseMatrix& a) {
  const std::int64_t n = a.extent(0);
  const Array& like = a.values();
  const Array places = astype(iota(n + 1, a.device()), DType::int32);
  const SparseMatrix zero_diagonal(a.shape(), places, all_but_last(places),
                                   full({n}, 0, a.dtype(), a.device()));
  HostRows rows = host_rows(combine("add", a, zero_diagonal, Dialect::r));
  require_short_rows(name, rows);
  if (name == "ilut") return thresholded_lu(std::move(rows), like);
  if (name == "ilu0") {
    const HostRows both = viennacl_ilu0(rows);
    return solving_with({name, both, Triangle::lower, like, std::vector<double>(n, 1)},
                        {name, both, Triangle::upper, like});
  }
  const HostRows root = viennacl_ichol0(rows);
  return solving_with({name, host_rows(sent_rows(root, like).transposed()), Triangle::lower, like},
                      {name, root, Triangle::upper, like});
}

}  // namespace gpula
