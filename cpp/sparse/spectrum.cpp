// Turns the problems that users pose into searches for the eigenvalues at one end of a spectrum.

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "gpula/random.hpp"
#include "gpula/sorting.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/direct.hpp"
#include "sparse/eigen_search.hpp"
#include "sparse/scaling.hpp"

namespace gpula {
namespace {

const char* eigen_name() { return in_host_language("gpuEigs", "eigsh"); }

SpectrumOptions checked_options(const char* name, const LinearOperator& a, std::int64_t count,
                                SpectrumOptions options) {
  const std::int64_t most = std::min(a.shape[0], a.shape[1]);
  if (count < 1 || count > most) {
    throw ValueError(text(name, ": k must be from 1 to ", most, " for a matrix of ",
                          describe(a.shape), ", not ", count));
  }
  if (!(options.tolerance >= 0) || options.most_restarts < 1 ||
      !std::isfinite(options.shift.value_or(0))) {
    throw ValueError(
        text(name, ": tol must be at least 0, the restarts at least 1 and sigma finite, not ",
             options.tolerance, ", ", options.most_restarts, " and ", options.shift.value_or(0)));
  }
  if (options.start) {
    options.start =
        ensure_dtype(checked_vector(name, "the start", *options.start, most, *a.device), a.dtype);
    if (largest_magnitude(*options.start) == 0)
      throw ValueError(text(name, ": the start is all zeros"));
  }
  return options;
}

void warn_of_drowning(const char* name, const char* remedy) {
  warn(text(name, ": the rounding errors of far larger entries leave the small values uncertain. ",
            remedy));
}

// An operator of the same size and type, with no checks around its products.
LinearOperator with_map(LinearOperator a, std::int64_t rows, LinearMap map) {
  a.shape = {rows, rows};
  a.matrix.reset();
  a.adjoint = a.apply = std::move(map);
  return a;
}

// One more product with the map, for pairs of descending magnitude. Each group of like values is
// kept clear of the larger ones, which would magnify its errors.
Array polished(const LinearMap& map, const Eigensystem& found) {
  const std::vector<double> sizes = fetch(absolute(found.values));
  Array vectors = copy(found.vectors);
  for (std::int64_t first = 0, end = 0; first < vectors.extent(1); first = end) {
    while (end < vectors.extent(1) && 100 * sizes[end] >= sizes[first]) ++end;
    const Array larger = slice(vectors, 1, 0, first);
    const Array group = slice(vectors, 1, first, end - first);
    assign(group, orthonormalised(projected_off(larger, map(projected_off(larger, group)))));
  }
  return vectors;
}

/// B = G G'. In terms of G' x, the problem A x = value B x is an ordinary one.
struct Mass {
  SparseMatrix matrix;
  Factored factors;
  LinearOperator root;

  explicit Mass(const SparseMatrix& b)
      : matrix(b), factors(factor_definite(text(eigen_name(), ": M"), b)), root(root_of(factors)) {}

  static SparseMatrix root_of(const Factored& factors) {
    if (!factors.parts) throw TypeError(text(eigen_name(), ": with M, the matrices must be real"));
    const LentFactors& parts = *factors.parts;
    const SparseMatrix scaled = take_along(parts.lower, 0, argsort(parts.rows, 0));
    return scaled.with_values(
        divided(scaled.values(), at_entries(factors.system.row_scales, scaled)));
  }

  Array to_given(const Array& y) const { return factors.unrefined_solution(root.apply(y)); }
};

class EigenProblem {
 public:
  EigenProblem(LinearOperator a, std::int64_t count, const SpectrumOptions& options)
      : a_(std::move(a)), n_(a_.shape[0]), count_(count), options_(options) {
    if (!options.mass) return;
    require_same_device(eigen_name(), iota(0, *a_.device), options.mass->values());
    if (options.mass->shape() != a_.shape) {
      throw ValueError(text(eigen_name(), ": M is ", describe(options.mass->shape()),
                            ", but the matrix is ", describe(a_.shape)));
    }
    mass_.emplace(in_dtype(finite_floating(eigen_name(), *options.mass), a_.dtype));
  }

  Eigensystem solve(Wanted wanted) const {
    Eigensystem found = options_.shift                         ? near(*options_.shift, wanted)
                        : wanted == Wanted::smallest_magnitude ? nearest_zero()
                                                               : at_an_end(wanted);
    if (mass_) found.vectors = mass_->to_given(found.vectors);
    return found;
  }

 private:
  LinearOperator ordinary() const {
    if (!mass_) return a_;
    return with_map(a_, n_, [this](const Array& y) {
      return mass_->root.adjoint(mass_->factors.unrefined_solution(a_.apply(mass_->to_given(y))));
    });
  }

  FoundPairs search(const HermitianProblem& problem, Wanted wanted,
                    const SpectrumOptions& options) const {
    if (wanted != Wanted::both_ends) return search_eigenpairs(problem, count_, wanted, options);
    FoundPairs high = search_eigenpairs(problem, count_ - count_ / 2, Wanted::largest, options);
    if (count_ == 1) return high;
    FoundPairs low = search_eigenpairs(problem, count_ / 2, Wanted::smallest, options);
    const double slack = 100 * std::max(options.tolerance, tightest_tolerance(a_.dtype));
    if (largest_magnitude(overlaps(high.vectors, low.vectors)) > std::min(slack, 1e-4)) {
      // The ends meet in a repeated value. Raising the first search's pairs breaks the tie, and
      // raising them by more than the values at stake would drown those in rounding errors.
      const double size = largest_magnitude(low.values) + std::abs(fetch(high.values).back()) +
                          typical_magnitude(problem.map.apply(probe()));
      const double lift = size > 0 ? size : 1;
      HermitianProblem rest = problem;
      rest.map = with_map(a_, n_, [&](const Array& x) {
        return plus(problem.map.apply(x),
                    matmul(high.vectors, times(overlaps(high.vectors, x), lift)));
      });
      low = search_eigenpairs(rest, count_ / 2, Wanted::smallest, options);
    }
    return {
        {concatenate({high.values, low.values}, 0), concatenate({high.vectors, low.vectors}, 1)},
        std::max(high.blur, low.blur)};
  }

  bool is_badly_scaled() const { return a_.matrix && spans_many_magnitudes(*a_.matrix); }

  // For each column, the size of the entries that it meets, whose rounding bounds its value's.
  std::vector<double> sizes_along(const Array& block) const {
    const Array x = divided(block, column_lengths(block));
    return fetch(
        divided(column_products(absolute(x), matmul(magnitudes_of(*a_.matrix), absolute(x))),
                column_products(x, mass_ ? matmul(mass_->matrix, x) : x)));
  }

  // Whether the rounding errors of huge entries elsewhere, too many to take out, hide a value.
  bool is_drowned(const FoundPairs& found) const {
    if (found.blur == 0 || !is_badly_scaled()) return false;
    const std::vector<double> sizes =
        sizes_along(mass_ ? mass_->to_given(found.vectors) : found.vectors);
    return found.blur >
           std::cbrt(machine_epsilon(a_.dtype)) * *std::min_element(sizes.begin(), sizes.end());
  }

  Eigensystem at_an_end(Wanted wanted) const {
    const FoundPairs found = search({eigen_name(), ordinary()}, wanted, options_);
    if (is_drowned(found)) warn_of_drowning(eigen_name(), "Give a sigma near them.");
    return {found.values, found.vectors};
  }

  // A graph's factors can be nearly dense, and those of a semidefinite matrix are not needed.
  Eigensystem nearest_zero() const {
    const bool is_cheap = a_.matrix ? is_cheap_to_factor(*a_.matrix) : n_ <= kLargestDenseSystem;
    if (!is_cheap) {
      SpectrumOptions brief = options_;
      const bool can_invert = a_.matrix && can_factor(n_);
      if (can_invert) brief.most_restarts = std::min<std::int64_t>(brief.most_restarts, 40);
      try {
        const FoundPairs found = search({eigen_name(), ordinary()}, Wanted::smallest, brief);
        const std::vector<double> values = fetch(found.values);
        // No other value is nearer zero than the last, unless that is beaten by the first.
        const double slack = 1000 * machine_epsilon(a_.dtype) * typical_size();
        if (values.back() + slack >= -values.front() && !is_drowned(found)) {
          return {found.values, found.vectors};
        }
      } catch (const SearchFailed&) {
        if (!can_invert) throw;
      }
    }
    return near(0, Wanted::largest_magnitude);
  }

  Array probe() const {
    return ensure_dtype(Generator(0).normal({n_, 1}, real_part_of(a_.dtype), *a_.device), a_.dtype);
  }

  double typical_size() const { return typical_magnitude(ordinary().apply(probe())); }

  SparseMatrix shifted(const SparseMatrix& a, double shift) const {
    const SparseMatrix b =
        mass_ ? mass_->matrix : from_diagonals(a_.shape, {full({}, 1, a_.dtype, *a_.device)}, {0});
    return combine("subtract", a, b.with_values(times(b.values(), shift)));
  }

  LinearMap iterated_inverse(double shift) const {
    const LinearOperator moved = with_map(a_, n_, [this, shift](const Array& x) {
      return minus(a_.apply(x), times(mass_ ? matmul(mass_->matrix, x) : x, shift));
    });
    return [moved](const Array& block) {
      KrylovOptions inner;
      inner.method = "minres";
      inner.relative_tolerance = 100 * machine_epsilon(block.dtype());
      Array x = empty(block.shape(), block.dtype(), block.device());
      for (std::int64_t column = 0; column < block.extent(1); ++column) {
        Solution found = solve_iteratively(moved, select(block, 1, column), inner);
        found.converged = found.residual <= std::sqrt(machine_epsilon(block.dtype()));
        require_convergence(text(eigen_name(), ": inverting A - sigma I"), found);
        assign(select(x, 1, column), found.x);
      }
      return x;
    };
  }

  // A shift that is an eigenvalue, such as 0 for a Laplacian, is moved down a little.
  LinearMap factored_inverse(double& shift, double nudge) const {
    const SparseMatrix a =
        a_.matrix ? *a_.matrix
                  : SparseMatrix::from_dense(a_.apply(eye(n_, n_, 0, a_.dtype, *a_.device)));
    const auto is_regular = [](const Factored& found) { return !found.is_nearly_singular; };
    for (int attempt = 0; attempt < 4; ++attempt, shift -= nudge, nudge *= 100) {
      const SparseMatrix moved = finite_floating(eigen_name(), shifted(a, shift));
      const std::optional<Factored> found = factor_suitably(moved, is_regular);
      if (!found || !is_regular(*found)) continue;
      return [factors = *found](const Array& x) { return factors.unrefined_solution(x); };
    }
    refuse_singular_sparse(eigen_name(), "so is A - sigma I for each sigma near the one given");
  }

  LinearMap shifted_inverse(double& shift, double nudge) const {
    if (options_.shifted_inverse) return options_.shifted_inverse->apply;
    const bool has_factors = a_.matrix ? can_factor(n_) : n_ <= kLargestDenseSystem;
    return has_factors ? factored_inverse(shift, nudge) : iterated_inverse(shift);
  }

  Eigensystem near(double shift, Wanted wanted) const {
    if (wanted == Wanted::smallest_magnitude) {
      const LinearMap moved = [shift, map = ordinary().apply](const Array& x) {
        return minus(map(x), times(x, shift));
      };
      const FoundPairs found =
          search({eigen_name(), with_map(a_, n_, moved)}, Wanted::largest_magnitude, options_);
      return {plus(found.values, shift), found.vectors};
    }
    const double given = shift;
    const double size = typical_size() + std::abs(shift);
    const double rounding = 64 * machine_epsilon(a_.dtype);
    double error = rounding * (size > 0 ? size : 1);
    LinearMap inverse = shifted_inverse(shift, 64 * error);
    // Huge rows may be the typical ones, and yet have no part in the vectors near the shift.
    for (int round = 0; is_badly_scaled(); ++round) {
      const double local = 1000 * sizes_along(inverse(probe())).front() + std::abs(shift);
      if (!(100 * rounding * local < error)) break;
      error = rounding * local;
      if (shift == given || round == 3) break;
      shift = given;
      inverse = shifted_inverse(shift, 64 * error);
    }
    const LinearMap map = [&](const Array& y) {
      return mass_ ? mass_->root.adjoint(inverse(mass_->root.apply(y))) : inverse(y);
    };
    const bool is_nearest = wanted == Wanted::largest_magnitude;
    const FoundPairs found =
        search({eigen_name(), with_map(a_, n_, map), 20, is_nearest ? error : 0}, wanted, options_);
    return {plus(divided(1.0, found.values), shift),
            is_nearest ? polished(map, found) : found.vectors};
  }

  LinearOperator a_;
  std::int64_t n_;
  std::int64_t count_;
  const SpectrumOptions& options_;
  std::optional<Mass> mass_;
};

// The eigenvectors of A'A, for an A that is not wide. Squaring loses no digits that matter, because
// the search takes large values out of the problem before it judges small ones.
FoundPairs right_singular_vectors(const char* name, const LinearOperator& a, std::int64_t count,
                                  Wanted wanted, const SpectrumOptions& options, double cost) {
  const std::int64_t n = a.shape[1];
  const Array probe =
      ensure_dtype(Generator(2).normal({n, 1}, real_part_of(a.dtype), *a.device), a.dtype);
  const double size = largest_magnitude(a.apply(probe));
  if (!std::isfinite(size)) refuse_non_finite(name);
  // Large values are put high in the type's range, to leave room for the squares of small ones.
  const int exponent = size > 0 ? std::ilogb(size) : 0;
  const int headroom = -std::ilogb(smallest_normal(a.dtype)) / 4;
  const int excess = exponent < -8 ? exponent : std::max(exponent - headroom, 0);
  const int between = excess == 0 ? 0 : exponent;
  const LinearMap gram = [&](const Array& x) {
    const Array image = divided_by_scale(a.apply(x), std::ldexp(1, between));
    return divided_by_scale(a.adjoint(image), std::ldexp(1, 2 * excess - between));
  };
  // A polynomial saves orthogonalisations, which count for little beside products that cost more.
  const double patience = cost > 200 * static_cast<double>(n) ? 20 : 3;
  return search_eigenpairs({name, with_map(a, n, gram), patience}, count, wanted, options);
}

// A vector's rounding errors along those of far larger values can be most of its image. The
// squares of the singular values descend.
Array clear_images(const LinearOperator& a, const Array& right,
                   const std::vector<double>& squares) {
  Array images = copy(a.apply(right));
  const std::int64_t count = images.extent(1);
  const double gap = std::sqrt(machine_epsilon(a.dtype));
  for (std::int64_t first = 0, at = 1; at < count && squares[first] > 0; ++at) {
    if (squares[at] >= gap * squares[first]) continue;
    first = at;
    const Array larger = slice(images, 1, 0, at);
    const Array lengths =
        elementwise("maximum", {column_lengths(larger), smallest_normal(a.dtype)});
    const Array rest = slice(images, 1, at, count - at);
    assign(rest, cleared_of(divided(larger, lengths), rest));
  }
  return images;
}

LinearOperator adjoint_operator(LinearOperator a) {
  std::swap(a.shape[0], a.shape[1]);
  std::swap(a.apply, a.adjoint);
  a.matrix.reset();
  return a;
}

}  // namespace

Wanted wanted_named(std::string_view name) {
  if (name == "LM") return Wanted::largest_magnitude;
  if (name == "LA") return Wanted::largest;
  if (name == "SA") return Wanted::smallest;
  if (name == "SM") return Wanted::smallest_magnitude;
  if (name == "BE") return Wanted::both_ends;
  throw ValueError(text("which must be 'LM', 'SM', 'LA', 'SA' or 'BE', not '", name, "'"));
}

Eigensystem leading_eigensystem(const LinearOperator& given, std::int64_t count, Wanted wanted,
                                const SpectrumOptions& asked) {
  require_square_shape(eigen_name(), given.shape);
  const LinearOperator whole =
      prepared(eigen_name(), given, asked.mass ? asked.mass->dtype() : DType::boolean);
  SpectrumOptions options = checked_options(eigen_name(), whole, count, asked);
  if (options.shifted_inverse &&
      (!options.shift || options.shifted_inverse->shape != given.shape)) {
    throw ValueError(
        text(eigen_name(), ": OPinv needs a sigma, and the shape ", describe(given.shape)));
  }
  const double scale = options.shifted_inverse ? 1 : safe_scale_of(whole);
  const LinearOperator a = divided_by_scale(whole, scale);
  require_hermitian(eigen_name(), a);
  if (options.shift) *options.shift /= scale;
  const Eigensystem found = EigenProblem(a, count, options).solve(wanted);
  return {divided_by_scale(found.values, 1 / scale), found.vectors};
}

Array leading_right_vectors(const char* name, const LinearOperator& a, std::int64_t count,
                            const SpectrumOptions& options, std::int64_t entries) {
  const SpectrumOptions checked = checked_options(name, a, count, options);
  const auto cost = static_cast<double>(entries);
  if (a.shape[0] >= a.shape[1])
    return right_singular_vectors(name, a, count, Wanted::largest, checked, cost).vectors;
  const Array left =
      right_singular_vectors(name, adjoint_operator(a), count, Wanted::largest, checked, cost)
          .vectors;
  return form_q(qr(a.adjoint(left)).reflectors, count);
}

Svd leading_svd(const LinearOperator& given, std::int64_t count, const SpectrumOptions& asked,
                Wanted wanted) {
  const char* name = in_host_language("gpuSvds", "svds");
  if (wanted != Wanted::largest_magnitude && wanted != Wanted::smallest_magnitude) {
    throw ValueError(text(name, ": which must be 'LM' or 'SM'"));
  }
  const LinearOperator whole = prepared(name, given);
  const SpectrumOptions options = checked_options(name, whole, count, asked);
  const double scale = safe_scale_of(whole);
  const bool is_wide = given.shape[0] < given.shape[1];
  const LinearOperator scaled = divided_by_scale(whole, scale);
  const LinearOperator a = is_wide ? adjoint_operator(scaled) : scaled;
  const FoundPairs pairs = right_singular_vectors(
      name, a, count, wanted == Wanted::largest_magnitude ? Wanted::largest : Wanted::smallest,
      options, static_cast<double>(whole.matrix ? whole.matrix->entries() : 0));
  const bool descends = wanted == Wanted::largest_magnitude;
  Array right = descends ? pairs.vectors : flip(pairs.vectors, 1);
  if (pairs.blur > 0 && scaled.matrix && spans_many_magnitudes(*scaled.matrix)) {
    // Only a value that is zero beside the entries that its vector meets can bear the blur.
    const SparseMatrix sizes =
        magnitudes_of(is_wide ? scaled.matrix->transposed() : *scaled.matrix);
    const Array limits =
        times(column_lengths(matmul(sizes, absolute(right))), std::cbrt(machine_epsilon(a.dtype)));
    if (holds_any(elementwise("greater", {column_lengths(a.apply(right)), limits}))) {
      warn_of_drowning(name, "Scale the matrix's rows and columns.");
    }
  }

  // The images are orthogonal already. Reflections measure each beside the larger ones, and give
  // a direction even to one that is zero.
  const std::vector<double> squares = fetch(descends ? pairs.values : flip(pairs.values, 0));
  const ExplicitQr parts = explicit_qr(clear_images(a, right, squares), false);
  const Array pivots = diagonal(parts.r);
  const Array sizes = absolute(pivots);
  const Array phases =
      elementwise("where", {elementwise("greater", {sizes, 0}), divided(pivots, sizes), 1});
  const std::vector<double> found = fetch(sizes);
  const std::vector<std::int64_t> order = ranked(found, Wanted::largest);
  const double least = found[order.back()];
  if (least > 0 && least < found[order.front()] * std::pow(smallest_normal(a.dtype), 0.68)) {
    throw LinAlgError(text(name, ": the singular values span more than ", host_name_of(a.dtype),
                           " can resolve. Ask for fewer, or scale the matrix's rows and columns."));
  }
  const Array left = chosen_columns(times(parts.q, phases), order);
  right = chosen_columns(right, order);
  return {is_wide ? right : left, divided_by_scale(chosen_columns(sizes, order), 1 / scale),
          is_wide ? left : right};
}

}  // namespace gpula
