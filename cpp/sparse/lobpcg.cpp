// LOBPCG (Knyazev, 2001), on a basis that is kept orthonormal (Hetmaniuk and Lehoucq, 2006).

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/progress.hpp"
#include "gpula/creation.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/blocks.hpp"

namespace gpula {
namespace {

/// Columns, and their products with B.
struct Weighed {
  Array vectors;
  Array weighted;
};

Array divided_unless_zero(const Array& block, const Array& sizes) {
  return divided(block, elementwise("where", {elementwise("greater", {sizes, 0}), sizes, 1}));
}

// A B-orthonormal basis for what the columns add to `known`, without the directions that rounding
// hides (Stathopoulos and Wu, 2002).
Weighed new_directions(Array block, const Weighed& known, const LinearMap& mass) {
  block = divided_unless_zero(block, column_lengths(block));
  const Array squares = column_products(block, mass(block));
  if (!is_all_finite(squares) || holds_any(elementwise("less", {squares, 0}))) {
    throw LinAlgError("lobpcg: a product is not finite, or B is not positive definite");
  }
  block = divided_unless_zero(block, elementwise("sqrt", {squares}));
  for (int round = 0; round < 2 && block.extent(1) > 0; ++round) {
    if (known.vectors.extent(1) > 0) {
      block = minus(block, matmul(known.vectors, overlaps(known.weighted, block)));
    }
    const Eigensystem gram = symmetric_eigensystem(overlaps(block, mass(block)));
    const std::vector<double> sizes = fetch(gram.values);
    const double floor = 64 * machine_epsilon(block.dtype()) * std::max(sizes.back(), 1.0);
    const std::int64_t dropped =
        std::upper_bound(sizes.begin(), sizes.end(), floor) - sizes.begin();
    const std::int64_t kept = block.extent(1) - dropped;
    block = matmul(block, divided(slice(gram.vectors, 1, dropped, kept),
                                  elementwise("sqrt", {slice(gram.values, 0, dropped, kept)})));
  }
  return {block, block.extent(1) > 0 ? mass(block) : block};
}

Array checked_block(const char* name, const Array& block, const LinearOperator& a) {
  require_same_device("lobpcg", iota(0, *a.device), block);
  if (block.rank() != 2 || block.extent(0) != a.shape[0] || !is_all_finite(block)) {
    throw ValueError(text("lobpcg: ", name, " must be a finite matrix of ", a.shape[0],
                          " rows, but it is ", describe(block.shape()), " or not finite"));
  }
  return ensure_dtype(block, a.dtype);
}

}  // namespace

LobpcgSolution lobpcg(const LinearOperator& given, const Array& start,
                      const LobpcgOptions& options) {
  const LinearOperator a = prepared("lobpcg", given, start.dtype());
  require_hermitian("lobpcg", a);
  if (!(options.tolerance.value_or(0) >= 0) || options.most_iterations < 0) {
    throw ValueError("lobpcg: the tolerance and the count of iterations must be at least 0");
  }
  LinearMap mass = [](const Array& x) { return x; };
  if (options.mass) {
    if (options.mass->shape != a.shape) {
      throw ValueError(
          text("lobpcg: B is ", describe(options.mass->shape), ", but A is ", describe(a.shape)));
    }
    mass = [b = prepared("lobpcg", *options.mass, a.dtype)](const Array& x) {
      return ensure_dtype(b.apply(x), x.dtype());
    };
  }
  const LinearMap precondition =
      options.precondition ? LinearOperator(a.shape, a.dtype, *a.device, options.precondition).apply
                           : LinearMap();
  const Array first = checked_block("X", start, a);
  const std::int64_t count = first.extent(1);
  const Array none = slice(first, 1, 0, 0);
  Weighed fixed{none, none};
  if (options.constraints && options.constraints->size() > 0) {
    fixed = new_directions(checked_block("Y", *options.constraints, a), fixed, mass);
  }
  Weighed basis = count > 0 ? new_directions(first, fixed, mass) : Weighed{none, none};
  if (count == 0 || basis.vectors.extent(1) < count) {
    throw ValueError(
        text("lobpcg: the ", count,
             " columns of X must be at least one, and independent of each other and of Y"));
  }
  Array images = a.apply(basis.vectors);
  const Array probe = Generator(0).normal({a.shape[0], 1}, real_part_of(a.dtype), *a.device);
  const double typical = typical_magnitude(a.apply(ensure_dtype(probe, a.dtype)));

  LobpcgSolution found{{none, none}, false, {}, {}};
  Progress progress("Finding eigenvalues");
  for (std::int64_t iteration = 0;; ++iteration) {
    check_interrupt();
    const Eigensystem small = symmetric_eigensystem(overlaps(basis.vectors, images));
    const auto wanted = [&](const Array& all) {
      return slice(options.largest ? flip(all, all.rank() - 1) : all, all.rank() - 1, 0, count);
    };
    const Array shares = wanted(small.vectors);
    const Array x = matmul(basis.vectors, shares);
    // Products that are only updated drift, so these are taken afresh.
    const Weighed current{x, mass(x)};
    images = a.apply(x);
    found.pairs = {divided(column_products(x, images), column_products(x, current.weighted)), x};
    const Array explained = times(current.weighted, found.pairs.values);
    Array residuals = minus(images, explained);
    if (fixed.vectors.extent(1) > 0) {
      residuals = minus(residuals, matmul(fixed.weighted, overlaps(fixed.vectors, residuals)));
    }
    found.values.push_back(fetch(found.pairs.values));
    found.residuals.push_back(fetch(column_lengths(residuals)));
    const std::vector<double> limits = fetch(elementwise(
        "maximum", {times(column_lengths(explained), std::sqrt(machine_epsilon(a.dtype))),
                    times(column_lengths(x), tightest_tolerance(a.dtype) * typical)}));
    std::vector<std::int64_t> open;
    for (std::int64_t j = 0; j < count; ++j) {
      if (!(found.residuals.back()[j] <= options.tolerance.value_or(limits[j]))) open.push_back(j);
    }
    found.converged = open.empty();
    if (found.converged || iteration == options.most_iterations) return found;
    progress.reach(static_cast<double>(iteration) / static_cast<double>(options.most_iterations));

    Array directions = chosen_columns(residuals, open);
    if (precondition) directions = precondition(directions);
    if (const std::int64_t added = basis.vectors.extent(1) - count; added > 0) {
      const Array steps = matmul(slice(basis.vectors, 1, count, added),
                                 chosen_columns(slice(shares, 0, count, added), open));
      directions = concatenate({directions, steps}, 1);
    }
    const Weighed known{concatenate({fixed.vectors, x}, 1),
                        concatenate({fixed.weighted, current.weighted}, 1)};
    const Array next = new_directions(directions, known, mass).vectors;
    if (next.extent(1) == 0) return found;
    basis.vectors = concatenate({x, next}, 1);
    images = concatenate({images, a.apply(next)}, 1);
  }
}

}  // namespace gpula
