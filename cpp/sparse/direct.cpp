// Direct solution: choosing, checking and using factors that the host or the dense LU finds.

#include "sparse/direct.hpp"

#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "gpula/random.hpp"
#include "gpula/sorting.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/triangle.hpp"

namespace gpula {
namespace {

// Never destroyed, since the host's functions may be gone by then.
LentSparseSolver& lent_solver() {
  static auto* const solver = new LentSparseSolver;
  return *solver;
}

bool has_lent_solver() { return lent_solver().is_present && lent_solver().is_present(); }

/// Solves with a matrix whose rows and columns, in two orders, are the product of two triangles.
struct Substitution {
  SparseTriangle lower;
  SparseTriangle upper;
  Array rows;
  Array places_of_columns;

  Substitution(const SparseMatrix& l, const SparseMatrix& u, Array rows, const Array& columns)
      : lower(l, Triangle::lower, false),
        upper(u, Triangle::upper, false),
        rows(std::move(rows)),
        places_of_columns(argsort(columns, 0)) {}

  Array solve(const Array& b) const {
    const Array x = SparseTriangle::working_copy(take(b, rows));
    lower.solve(x);
    upper.solve(x);
    return take(x, places_of_columns);
  }
};

std::optional<Factored> factored_by_host(const Balanced& system, FactorForm form) {
  if (!has_lent_solver()) {
    throw Error(text("sparse factors are found by ",
                     in_host_language("the Matrix package", "SciPy"), ". Install it."));
  }
  const std::optional<LentFactors> parts = lent_solver().factor(system.matrix, form);
  if (!parts) return std::nullopt;
  const SparseMatrix upper = parts->upper ? *parts->upper : adjoint_of(parts->lower);
  const auto plain =
      std::make_shared<const Substitution>(parts->lower, upper, parts->rows, parts->columns);
  if (plain->lower.is_singular() || plain->upper.is_singular()) return std::nullopt;
  const auto kept =
      std::make_shared<std::shared_ptr<const Substitution>>(parts->upper ? nullptr : plain);
  const auto solve = [=](const Array& b, bool adjoint) {
    if (!adjoint) return plain->solve(b);
    std::shared_ptr<const Substitution> turned = std::atomic_load(kept.get());
    if (!turned) {
      turned = std::make_shared<const Substitution>(adjoint_of(upper), adjoint_of(parts->lower),
                                                    parts->columns, parts->rows);
      std::atomic_store(kept.get(), turned);
    }
    return turned->solve(b);
  };
  return Factored{system, solve, parts};
}

std::optional<Factored> factored_as_real(const Balanced& system, FactorForm form) {
  const SparseMatrix& a = system.matrix;
  const SparseMatrix re = a.with_values(complex_part(a.values(), 0));
  const SparseMatrix im = a.with_values(complex_part(a.values(), 1));
  const SparseMatrix whole = concatenate(
      {concatenate({re, im.with_values(times(im.values(), -1))}, 1), concatenate({im, re}, 1)}, 0);
  const std::optional<Factored> real = factored_by_host(balanced(whole, Balancing::none), form);
  if (!real) return std::nullopt;
  const auto solve = [inverse = real->solve, n = a.extent(0)](const Array& b, bool adjoint) {
    const Array parts = inverse(concatenate({complex_part(b, 0), complex_part(b, 1)}, 0), adjoint);
    Array x = empty(b.shape(), b.dtype(), b.device());
    for (const int part : {0, 1}) assign(complex_part(x, part), slice(parts, 0, part * n, n));
    return x;
  };
  return Factored{system, solve, std::nullopt};
}

const LentFactors& triangles_of(const Factored& factored) {
  if (factored.parts) return *factored.parts;
  throw TypeError("the triangular factors of a complex sparse matrix are not available here");
}

std::optional<Factored> factored_as_dense(const Balanced& system) {
  const Lu lu = lu_factor(to_dense(system.matrix, Order::column_major));
  if (first_zero_pivot(lu.factors) || !is_all_finite(lu.factors)) return std::nullopt;
  const auto solve = [lu](const Array& b, bool adjoint) {
    return lu_solve(lu.factors, lu.pivots, b,
                    adjoint ? Transposition::adjoint : Transposition::none);
  };
  return Factored{system, solve, std::nullopt};
}

Array probe_for(const SparseMatrix& a) {
  return ensure_dtype(Generator(0).normal({a.extent(0), 1}, real_part_of(a.dtype()), a.device()),
                      a.dtype());
}

// How much the length of one solution can change when each entry changes by its own rounding error.
// Unlike a ratio of norms, that is small for a matrix that is only badly scaled.
bool could_be_singular(const Factored& factored) {
  const SparseMatrix& a = factored.system.matrix;
  const double epsilon = machine_epsilon(a.dtype());
  const Array solution = factored.solve(probe_for(a), false);
  const double growth = largest_magnitude(solution);
  if (growth * epsilon < 1e-7) return false;
  const Array x = divided(solution, growth);
  const Array change = column_products(absolute(factored.solve(x, true)),
                                       matmul(factored.system.magnitudes, absolute(x)));
  return !(epsilon * item(change).real() < 0.5 * item(column_products(x, x)).real());
}

std::optional<Factored> factored_by(const SparseMatrix& a, Balancing how, bool as_dense) {
  const Balanced system = balanced(a, how);
  const FactorForm form = how == Balancing::by_diagonal ? FactorForm::cholesky : FactorForm::lu;
  std::optional<Factored> found = as_dense ? factored_as_dense(system)
                                  : holds_complex(a.values()) && !lent_solver().takes_complex
                                      ? factored_as_real(system, form)
                                      : factored_by_host(system, form);
  if (found) found->is_nearly_singular = could_be_singular(*found);
  return found;
}

std::optional<Factored> factored_by_lu(const SparseMatrix& a, bool as_dense,
                                       const std::function<bool(const Factored&)>& is_sound) {
  std::optional<Factored> first;
  for (const Balancing how : {Balancing::by_sums, Balancing::by_logarithms, Balancing::none}) {
    std::optional<Factored> found = factored_by(a, how, as_dense);
    if (found && is_sound(*found)) return found;
    if (!first) first = found;
    if (!spans_many_magnitudes(a)) break;
  }
  return first;
}

Array accepted(std::string_view operation, const Factored& factored, const Refined& found) {
  const bool is_explained = found.unexplained <= std::sqrt(machine_epsilon(found.x.dtype()));
  if (factored.is_nearly_singular && !is_explained) {
    refuse_singular_sparse(operation, "rounding its entries could make it so");
  }
  if (!found.is_stable) {
    refuse_singular_sparse(operation, "refining the solution left a large backward error");
  }
  if (factored.is_nearly_singular) {
    warn(text(operation, ": the matrix is singular to working precision. The solution fits the ",
              "equations, but so do others."));
  }
  return require_solution_in_range(operation, found.x);
}

bool is_odd_permutation(const Array& order) {
  std::vector<std::int64_t> places = fetch<std::int64_t>(order, DType::int64);
  bool is_odd = false;
  for (std::int64_t at = 0; at < order.size(); ++at) {
    for (; places[at] != at; is_odd = !is_odd) std::swap(places[at], places[places[at]]);
  }
  return is_odd;
}

Determinant determinant_of(const Factored& factored) {
  const LentFactors& parts = triangles_of(factored);
  const Array lower = diagonal(parts.lower);
  const Array pivots = times(lower, parts.upper ? diagonal(*parts.upper) : conjugate_of(lower));
  const auto log_product = [](const Array& x) {
    return reduce(Reduction::sum, elementwise("log", {absolute(x)}));
  };
  const Array log_modulus = minus(
      log_product(pivots),
      plus(log_product(factored.system.row_scales), log_product(factored.system.column_scales)));
  const Array sign =
      times(reduce(Reduction::prod, divided(pivots, absolute(pivots))),
            is_odd_permutation(parts.rows) == is_odd_permutation(parts.columns) ? 1 : -1);
  return {sign, log_modulus, times(sign, elementwise("exp", {log_modulus}))};
}

std::optional<Factored> kept_lu(const SparseMatrix& a) {
  return factored_by_lu(a, false, [&](const Factored& found) {
    return !found.is_nearly_singular &&
           (!spans_many_magnitudes(a) ||
            found.refined(divided(probe_for(a), found.system.row_scales)).is_exact_by_rows);
  });
}

}  // namespace

void lend_sparse_solver(const LentSparseSolver& solver) { lent_solver() = solver; }

void refuse_singular_sparse(std::string_view operation, std::string_view evidence) {
  throw LinAlgError(
      text(operation, ": the matrix is singular: ", evidence,
           ". Drop dependent rows and columns, or find a least-squares solution with ",
           in_host_language("gpuSolve(method = \"lsqr\").", "lsqr.")));
}

void require_no_empty_line(std::string_view operation, const SparseMatrix& a) {
  const SparseMatrix sizes = magnitudes_of(a);
  for (const int axis : {1, 0}) {
    const Array is_empty = elementwise("equal", {sum(sizes, axis), 0});
    if (!holds_any(is_empty)) continue;
    const std::int64_t first = item(reduce(Reduction::argmax, is_empty)).integer();
    refuse_singular_sparse(operation,
                           text(axis == 1 ? "row " : "column ",
                                first + (host().language == Dialect::r ? 1 : 0), " is all zeros"));
  }
}

Array require_solution_in_range(std::string_view operation, Array x) {
  if (is_all_finite(x)) return x;
  throw LinAlgError(text(operation, ": the solution is out of the range of ",
                         host_name_of(x.dtype()), ". Scale the system."));
}

Array Factored::unrefined_solution(const Array& columns) const {
  const auto inverse = [&](const Array& b) {
    return times(solve(times(b, system.row_scales), false), system.column_scales);
  };
  return map_in_dtype(inverse, system.matrix.dtype(), columns);
}

Refined Factored::refined(const Array& columns, bool adjoint) const {
  const DType dtype = system.matrix.dtype();
  const Array b =
      ensure_dtype(columns, holds_complex(columns) ? promote(dtype, DType::complex64) : dtype);
  const auto inverse = [&](const Array& residuals) { return solve(residuals, adjoint); };
  return refined_solution(
      adjoint ? system.adjoint() : system, b,
      [&](const Array& residuals, double) { return map_in_dtype(inverse, dtype, residuals); });
}

bool can_factor(std::int64_t rows) { return rows <= kLargestDenseSystem || has_lent_solver(); }

bool is_cheap_to_factor(const SparseMatrix& a) {
  const auto rows = static_cast<double>(a.extent(0));
  if (rows <= kLargestDenseSystem) return true;
  const double width = largest_magnitude(minus(a.columns(), rows_of_entries(a)));
  // Iteration takes about as many steps as the band's length is widths.
  return has_lent_solver() && width * width * width <= 100 * rows && width <= 128 &&
         rows * width <= 5e7;
}

int hermitian_diagonal_sign(const SparseMatrix& a) {
  const Array reals = holds_complex(a.values()) ? elementwise("real", {diagonal(a)}) : diagonal(a);
  const int sign = !holds_any(elementwise("less_equal", {reals, 0}))      ? 1
                   : !holds_any(elementwise("greater_equal", {reals, 0})) ? -1
                                                                          : 0;
  return sign != 0 && is_symmetric(a) ? sign : 0;
}

std::optional<Factored> factor_suitably(const SparseMatrix& a,
                                        const std::function<bool(const Factored&)>& is_sound) {
  const bool as_dense = a.extent(0) <= kLargestDenseSystem;
  if (!as_dense && hermitian_diagonal_sign(a) == 1) {
    std::optional<Factored> found = factored_by(a, Balancing::by_diagonal, false);
    // No other form helps a matrix that is definite but nearly singular.
    if (found && (is_sound(*found) || found->is_nearly_singular)) return found;
  }
  return factored_by_lu(a, as_dense, is_sound);
}

Factored factor_definite(std::string_view operation, const SparseMatrix& a) {
  if (!is_symmetric(a)) throw ValueError(text(operation, ": the matrix is not symmetric"));
  std::optional<Factored> found;
  if (hermitian_diagonal_sign(a) == 1) found = factored_by(a, Balancing::by_diagonal, false);
  if (!found) throw LinAlgError(text(operation, ": the matrix is not positive definite"));
  return *found;
}

Array solve_directly(std::string_view operation, const SparseMatrix& a, const Array& columns) {
  std::optional<Refined> found;
  const std::optional<Factored> factored = factor_suitably(a, [&](const Factored& candidate) {
    found.reset();
    if (!candidate.is_nearly_singular) found = candidate.refined(columns);
    if (found && !found->is_exact_by_rows) found.reset();
    return found.has_value();
  });
  if (!factored) refuse_singular_sparse(operation, "a pivot is zero");
  return accepted(operation, *factored, found ? *found : factored->refined(columns));
}

SparseFactors::SparseFactors(std::string operation, const SparseMatrix& given, FactorForm form)
    : operation_(std::move(operation)) {
  const SparseMatrix a = checked_square(operation_, given);
  if (a.extent(0) == 0) throw ValueError(text(operation_, ": the matrix has no rows"));
  if (form == FactorForm::lu) require_no_empty_line(operation_, a);
  std::optional<Factored> found =
      form == FactorForm::lu ? kept_lu(a) : factor_definite(operation_, a);
  if (!found) refuse_singular_sparse(operation_, "a pivot is zero");
  factored_ = std::make_shared<const Factored>(std::move(*found));
}

Array SparseFactors::solve(const Array& b, Transposition transposition) const {
  const Array sides = checked_sides(operation_, factored_->system.matrix, b);
  if (sides.size() == 0) return empty(b.shape(), factored_->system.matrix.dtype(), b.device());
  const auto turned = [&](const Array& x) {
    return transposition == Transposition::transposed ? conjugate_of(x) : x;
  };
  const Refined found = factored_->refined(turned(sides), transposition != Transposition::none);
  return shaped_like(b, turned(accepted(operation_, *factored_, found)));
}

LentFactors SparseFactors::parts() const {
  LentFactors parts = triangles_of(*factored_);
  const Array row_scales = take(select(factored_->system.row_scales, 1, 0), parts.rows);
  const Array column_scales = take(select(factored_->system.column_scales, 1, 0), parts.columns);
  const auto by_rows = [&](const SparseMatrix& factor) {
    return divided(factor.values(), take(row_scales, rows_of_entries(factor)));
  };
  Array lower = by_rows(parts.lower);
  if (parts.upper) {
    lower = times(lower, take(row_scales, parts.lower.columns()));
    parts.upper = parts.upper->with_values(
        divided(by_rows(*parts.upper), take(column_scales, parts.upper->columns())));
  }
  parts.lower = parts.lower.with_values(lower);
  parts.rows = copy(parts.rows);
  parts.columns = copy(parts.columns);
  return parts;
}

Determinant SparseFactors::determinant() const { return determinant_of(*factored_); }

Determinant determinant(const SparseMatrix& given) {
  require_square_shape("determinant", given.shape());
  if (given.extent(0) <= kLargestDenseSystem) return determinant(to_dense(given));
  const SparseMatrix a = in_dtype(given, factor_dtype(given.values()));
  const auto number = [&](double value) {
    return full({}, value, real_part_of(a.dtype()), a.device());
  };
  if (!is_all_finite(a.values())) return {number(NAN), number(NAN), number(NAN)};
  const std::optional<Factored> found =
      factor_suitably(a, [](const Factored& candidate) { return !candidate.is_nearly_singular; });
  return found ? determinant_of(*found) : Determinant{number(0), number(-INFINITY), number(0)};
}

}  // namespace gpula
