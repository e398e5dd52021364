// Substitution by levels: see kernels/sparse/triangular.cl.

#include "sparse/triangle.hpp"

#include <algorithm>
#include <complex>

#include "base/text.hpp"
#include "device/group_check.hpp"
#include "gpula/sparse_factors.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/blocks.hpp"

namespace gpula {

/// As the kernel reads it.
struct TriangleRow {
  int row, begin, end, pivot;
};

namespace {

// Each row adds the 24 from 67 before it, which are other items' in the levels before.
bool solves_levels_correctly(const Device& device) {
  constexpr std::int64_t kRows = 200;
  constexpr std::int64_t kWidth = 3;
  std::vector<double> expected = check_values(kRows * kWidth);
  const DType dtype = widest_real(device);
  const Array x = SparseTriangle::working_copy(send(expected, {kRows, kWidth}, dtype, device));
  std::vector<int> starts{0};
  std::vector<int> columns;
  for (int row = 0; row < kRows; ++row) {
    for (int column = std::max(row - 90, 0); column <= row - 67; ++column) {
      columns.push_back(column);
      for (int j = 0; j < kWidth; ++j) expected[row * kWidth + j] += expected[column * kWidth + j];
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  const SparseMatrix a({kRows, kRows}, send_indices(starts, device), send_indices(columns, device),
                       full({starts.back()}, -1, dtype, device));
  SparseTriangle(a, Triangle::lower, true).solve(x);
  return fetch(x) == expected;
}

const GroupCheck kSparseTriangleCheck{"sparse substitution", solves_levels_correctly};

template <typename Value>
void substitute_in_order(const std::vector<TriangleRow>& rows, const std::vector<int>& columns,
                         const std::vector<Value>& values, const Array& target, DType dtype) {
  const std::int64_t n = target.extent(0);
  std::vector<Value> all = fetch<Value>(transpose(target), dtype);
  for (Value* x = all.data(); x != all.data() + all.size(); x += n) {
    for (const TriangleRow& row : rows) {
      Value rest = x[row.row];
      for (int at = row.begin; at < row.end; ++at) rest -= values[at] * x[columns[at]];
      x[row.row] = row.pivot < 0 ? rest : rest / values[row.pivot];
    }
  }
  assign(target, upload(all.data(), target.shape(), dtype, Order::column_major, target.device(),
                        target.dtype()));
}

}  // namespace

struct SparseTriangle::HostCopy {
  std::vector<TriangleRow> rows;
  std::vector<int> columns;
  /// One of the two is empty.
  std::vector<double> reals;
  std::vector<Number> complexes;
};

SparseTriangle::SparseTriangle(const SparseMatrix& a, Triangle side, bool unit_diagonal) {
  const int n = static_cast<int>(a.extent(0));
  const bool lower = side == Triangle::lower;
  const std::vector<int> starts = fetch<int>(a.starts(), DType::int32);
  std::vector<int> columns = fetch<int>(a.columns(), DType::int32);
  std::vector<TriangleRow> rows(n);
  std::vector<int> level_of(n);
  levels_.resize(1);
  for (int step = 0; step < n; ++step) {
    const int row = lower ? step : n - 1 - step;
    const int* all = columns.data();
    const int at =
        static_cast<int>(std::lower_bound(all + starts[row], all + starts[row + 1], row) - all);
    const bool has_pivot = at < starts[row + 1] && columns[at] == row;
    is_singular_ = is_singular_ || !(has_pivot || unit_diagonal);
    const TriangleRow& made =
        rows[row] = {row, lower ? starts[row] : at + int{has_pivot}, lower ? at : starts[row + 1],
                     unit_diagonal || !has_pivot ? -1 : at};
    int level = 0;
    for (int entry = made.begin; entry < made.end; ++entry) {
      level = std::max(level, level_of[all[entry]] + 1);
    }
    level_of[row] = level;
    levels_.resize(std::max<std::size_t>(levels_.size(), level + 2));
    levels_[level].longest_row = std::max(levels_[level].longest_row, made.end - made.begin);
    levels_[level].work += made.end - made.begin + 1;
    ++levels_[level + 1].start;
  }
  std::vector<int> level_table;
  std::vector<int> next;
  for (Level& level : levels_) {
    level.start += next.empty() ? 0 : next.back();
    next.push_back(level.start);
    level_table.insert(level_table.end(), {level.start, level.longest_row});
    work_ += level.work;
  }
  std::vector<TriangleRow> ordered(n);
  for (const TriangleRow& row : rows) ordered[next[level_of[row.row]]++] = row;

  const Array row_table =
      upload(ordered.data(), {n, 4}, DType::int32, Order::row_major, a.device());
  arrays_ = {a.columns(), a.values(), row_table, send_indices(level_table, a.device())};
  if (!unit_diagonal && !is_singular_ && n > 0) {
    is_singular_ = holds_any(elementwise("equal", {take(a.values(), select(row_table, 1, 3)), 0}));
  }
  if (!suits_host(1)) return;
  HostCopy kept{std::move(ordered), std::move(columns), {}, {}};
  if (holds_complex(a.values())) {
    kept.complexes = fetch_numbers(a.values());
  } else {
    kept.reals = fetch(a.values());
  }
  host_copy_ = std::make_shared<const HostCopy>(std::move(kept));
}

// A level takes a GPU as long as several hundred entries take the host, however little is in it.
bool SparseTriangle::suits_host(std::int64_t width) const {
  const auto depth = static_cast<std::int64_t>(levels_.size());
  return arrays_[0].device().type == DeviceType::gpu && depth > 2048 && work_ * width < 512 * depth;
}

Array SparseTriangle::working_copy(const Array& b) {
  return copy(b, group_size_for(b.device()) == 1 ? Order::column_major : Order::row_major);
}

void SparseTriangle::solve(const Array& x) const {
  if (x.size() == 0) return;
  suits_host(x.extent(1)) ? solve_on_host(x) : solve_on_device(x);
}

void SparseTriangle::solve_on_host(const Array& x) const {
  const HostCopy& kept = *host_copy_;
  if (holds_complex(x)) {
    substitute_in_order(kept.rows, kept.columns, kept.complexes, x, DType::complex128);
  } else {
    substitute_in_order(kept.rows, kept.columns, kept.reals, x, DType::float64);
  }
}

void SparseTriangle::solve_on_device(const Array& x) const {
  const Device& device = x.device();
  Program program("sparse/triangular.cl");
  program.define("T", kernel_type(x.dtype()))
      .define("REAL", kernel_type(real_part_of(x.dtype())))
      .define("COMPLEX", holds_complex(x));
  const Kernel kernel =
      Module(device, program,
             trusted_group_size(device, kSparseTriangleCheck, group_size_for(device)))
          .kernel("solve_levels");
  const std::int64_t width = x.extent(1);
  cl_int column_bits = 0;
  while ((1 << column_bits) < std::min({width, kernel.group_size(), std::int64_t{4}}))
    ++column_bits;
  const std::int64_t bands = ceil_div(width, 1 << column_bits);

  // A level gets a launch of its own once that costs less than leaving it to one group a band.
  const std::int64_t most_groups = std::max<std::int64_t>(2048 / bands, 1);
  const auto groups_for = [&](int level) -> cl_int {
    const std::int64_t work = levels_[level].work << column_bits;
    const std::int64_t rows = levels_[level + 1].start - levels_[level].start;
    return static_cast<cl_int>(work <= 8192 ? 1 : std::min({work / 1024, rows, most_groups}));
  };
  // A display's driver ends a kernel that runs for long.
  constexpr int kMostLevelsAtOnce = 4096;
  constexpr std::int64_t kMostWorkAtOnce = std::int64_t{1} << 22;
  const int levels = static_cast<int>(levels_.size()) - 1;
  for (int first = 0, end = 1; first < levels; first = end++) {
    const cl_int groups = groups_for(first);
    std::int64_t work = levels_[first].work;
    while (end < levels && end - first < kMostLevelsAtOnce && work < kMostWorkAtOnce &&
           groups == 1 && groups_for(end) == 1) {
      work += levels_[end++].work;
    }
    Arguments arguments;
    for (const Array& array : arrays_) arguments.add(readable(array));
    arguments.add(first).add(end).add(groups).add(writable(x));
    arguments.add(x.stride(0)).add(x.stride(1)).add(width).add(column_bits);
    kernel.launch({groups * bands, (8 * work << column_bits) / groups}, arguments);
  }
}

Array solve_triangular(const SparseMatrix& given, const Array& b, Triangle triangle,
                       bool unit_diagonal) {
  const char* name = in_host_language("backsolve", "spsolve_triangular");
  const SparseMatrix a = checked_square(name, given);
  const Array sides = checked_sides(name, a, b);
  const SparseTriangle side(a, triangle, unit_diagonal);
  if (side.is_singular()) {
    throw LinAlgError(text(name, ": the matrix is singular, with a zero on its diagonal"));
  }
  const DType dtype = promote(a.dtype(), sides.dtype());
  if (real_part_of(dtype) != real_part_of(a.dtype())) {
    return solve_triangular(in_dtype(a, dtype), b, triangle, unit_diagonal);
  }
  const auto solve = [&](const Array& right) {
    Array x = SparseTriangle::working_copy(right);
    side.solve(x);
    return x;
  };
  return shaped_like(b, map_in_dtype(solve, a.dtype(), sides));
}

}  // namespace gpula
