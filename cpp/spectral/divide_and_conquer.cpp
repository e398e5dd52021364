// Vectors of a band: see kernels/spectral/divide_and_conquer.cl. Every launch depends on the shape
// alone. Matrices are padded to a power of two of equal leaves, so that a level is one stack of
// products; the last level, which holds most of the work and memory, is not padded.

#include <cmath>

#include "device/progress.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/views.hpp"
#include "spectral/band_solvers.hpp"
#include "spectral/group_checks.hpp"
#include "spectral/jacobi.hpp"
#include "spectral/teams.hpp"

namespace gpula {
namespace {

#include "spectral/merges.shared.cl"

// Products read whole runs of 16 bytes where the extents allow it.
std::int64_t aligned_extent(std::int64_t extent, DType dtype) {
  const std::int64_t run = 16 / item_size(dtype);
  return ceil_div(extent, run) * run;
}

Level first_level(const Array& band, bool is_singular) {
  const std::int64_t n = band.extent(1) / (is_singular ? 2 : 1);
  std::int64_t leaves = 2;
  while (leaves * kJacobiSide < n) leaves *= 2;
  const std::int64_t leaf = aligned_extent(ceil_div(n, leaves), band.dtype());
  return {band.extent(0), to_int(n), to_int(leaves * leaf), to_int(leaf), 1, is_singular, false};
}

class DivideAndConquer {
 public:
  DivideAndConquer(const Array& band, const Array& exponents, bool is_singular)
      : band_(band),
        exponents_(exponents),
        program_(Program("spectral/divide_and_conquer.cl"), band,
                 group_check(SpectralFamily::divide_and_conquer, band.dtype())),
        level_(first_level(band, is_singular)),
        rows_(level_.matrices * level_.padded) {}

  /// An eigenproblem's vectors are V, and its U has no columns.
  Svd solve(const std::function<void(Array&)>& finish_v) && {
    Progress progress("Finding vectors");
    solve_leaves();
    for (; !level_.is_last; level_.half_size *= 2) {
      level_.is_last = 2 * level_.half_size == level_.padded;
      solve_secular_equations();
      right_ = merged(right_, false);
      if (level_.is_last) finish_v(right_);
      if (level_.is_singular) left_ = merged(left_, true);
      progress.reach(std::pow(2.0 * level_.half_size / level_.padded, 2));
    }
    return {left_, values_, right_};
  }

 private:
  Array reals(std::int64_t each) const {
    return empty({rows_ * each}, band_.dtype(), band_.device());
  }
  Array bytes(std::int64_t count) const { return empty({count}, DType::uint8, band_.device()); }

  // The blocks of all matrices, one above the other.
  Array new_blocks(std::int64_t columns) const {
    return permute_axes(
        empty({columns, level_.matrices, level_.padded}, band_.dtype(), band_.device()), {1, 2, 0});
  }

  // The same as a stack of half blocks.
  Array halves_of(const Array& blocks) const {
    return {blocks.storage(),
            blocks.dtype(),
            {rows_ / level_.half_size, level_.half_size, blocks.extent(2)},
            {level_.half_size, 1, rows_},
            blocks.offset()};
  }

  // A team for each of `columns` of each block, which takes `operations` for each of its rows.
  Work team_work(std::int64_t columns, std::int64_t operations) const {
    const std::int64_t size = 2 * level_.half_size;
    const std::int64_t teams = program_.group_size() / level_.team;
    Work work(ceil_div(rows_ / size * columns, teams), teams * size * operations);
    work.is_even = false;
    return work;
  }

  void solve_leaves() {
    const std::int64_t leaf = level_.half_size;
    const StackProgram leaves(jacobi_program("spectral/leaves.cl", band_), band_,
                              group_check(SpectralFamily::divide_and_conquer, band_.dtype()));
    const JacobiPacking packing =
        jacobi_packing(band_, leaves.group_size(), rows_ / leaf, leaf, leaf, leaf);
    leaves.kernel("solve_leaves")
        .run(jacobi_work(packing, rows_ / leaf), level_, packing, band_, Written{values_},
             Written{right_}, Written{left_});
  }

  void solve_secular_equations() {
    const std::int64_t size = 2 * level_.half_size;
    level_.team = team_size(band_.device(), program_.group_size(), rows_, 4,
                            std::min<std::int64_t>(32, size / 4), 1024);
    program_.kernel("deflate").run({rows_ / size, 100 * size}, level_, band_, values_, right_,
                                   Written{terms_}, Written{members_}, Written{deflated_},
                                   Written{eigenvalues_}, Written{summaries_});
    program_.kernel("find_roots")
        .run(team_work(size, 40), level_, summaries_, terms_, Written{roots_},
             Written{eigenvalues_});
    if (level_.is_last) values_ = empty({level_.matrices, level_.n}, band_.dtype(), band_.device());
    program_.kernel("fit_and_sort")
        .run(team_work(size, 10), level_, summaries_, terms_, roots_, eigenvalues_, exponents_,
             Written{corrections_}, Written{sorted_}, Written{values_});
  }

  void form_vectors(const Array& mixing, bool is_left, std::int64_t rows,
                    std::int64_t first_column) const {
    const std::int64_t columns = mixing.extent(2);
    program_.kernel("form_vectors")
        .run(team_work(columns, 15), level_, summaries_, terms_, roots_, corrections_, members_,
             deflated_, sorted_, int{is_left}, to_int(rows), to_int(first_column), to_int(columns),
             Written{mixing});
  }

  Array merged(const Array& halves, bool is_left) const {
    if (level_.is_last) return merged_whole(halves, is_left);
    const std::int64_t size = 2 * level_.half_size;
    const Array mixing = new_blocks(size);
    Array blocks = new_blocks(size);
    form_vectors(mixing, is_left, size, 0);
    multiply_add(halves_of(blocks), halves_of(halves), halves_of(mixing), 1, 0);
    return blocks;
  }

  // Large matrices are formed in two panels of columns, which halves the mixing matrix.
  Array merged_whole(const Array& halves, bool is_left) const {
    constexpr std::int64_t kMostElementsAtOnce = 1 << 18;
    const std::int64_t n = level_.n;
    const std::int64_t half = level_.half_size;
    const std::int64_t rows = aligned_extent(n, band_.dtype());
    const std::int64_t width = level_.matrices * n * n > kMostElementsAtOnce ? ceil_div(n, 2) : n;
    const Array room = new_stack(band_, rows, width);
    Array whole = new_stack(band_, n, n);
    for (std::int64_t first = 0; first < n; first += width) {
      const std::int64_t columns = std::min(width, n - first);
      form_vectors(block(room, 0, rows, 0, columns), is_left, rows, first);
      for (std::int64_t top = 0; top < n; top += half) {
        const std::int64_t depth = std::min(half, rows - top);
        const std::int64_t height = std::min(half, n - top);
        multiply_add(block(whole, top, height, first, columns),
                     block(halves, top, height, 0, depth), block(room, top, depth, 0, columns), 1,
                     0);
      }
    }
    return whole;
  }

  Array band_;
  Array exponents_;
  StackProgram program_;
  Level level_;
  // Of all matrices, with their padding.
  std::int64_t rows_;

  Array values_ = reals(1);
  Array right_ = new_blocks(level_.half_size);
  Array left_ = new_blocks(level_.is_singular ? level_.half_size : 0);

  // What the kernels of a level pass on to each other.
  Array summaries_ = bytes(rows_ / level_.half_size * kSummaryBytes);
  Array terms_ = reals(kTermReals);
  Array members_ = bytes(rows_ * kMemberBytes);
  Array deflated_ = bytes(rows_ * kDeflatedBytes);
  Array roots_ = reals(kRootReals);
  Array eigenvalues_ = reals(1);
  Array corrections_ = reals(1);
  Array sorted_ = empty({rows_}, DType::int32, band_.device());
};

}  // namespace

Eigensystem tridiagonal_eigensystem(const Array& band, const Array& exponents) {
  const Svd found = DivideAndConquer(band, exponents, false).solve([](Array&) {});
  return {found.values, found.v};
}

Svd bidiagonal_svd(const Array& band, const Array& exponents,
                   const std::function<void(Array&)>& finish_v) {
  return DivideAndConquer(band, exponents, true).solve(finish_v);
}

}  // namespace gpula
