// A few eigenpairs by block Lanczos with thick restarts. A block as wide as the number wanted finds
// every copy of a repeated eigenvalue.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/progress.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/iterative.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"
#include "sparse/scaling.hpp"

namespace gpula {
namespace {

/// An orthonormal basis and its image. Built from reflections, it stays orthonormal even when new
/// directions lie in its span, which is where Lanczos's recurrence breaks down.
class Subspace {
 public:
  Subspace(LinearMap map, const Shape& shape, const Array& like)
      : map_(std::move(map)),
        reflectors_(full(shape, 0, like.dtype(), like.device(), Order::column_major)),
        basis_(copy(reflectors_)),
        image_(copy(reflectors_)) {}

  const Array& basis() const { return basis_; }
  const Array& image() const { return image_; }

  /// Fills the space with `start` and then the powers of the map on its first `width` columns.
  void rebuild(const Array& start, std::int64_t width) {
    size_ = 0;
    assign(reflectors_, 0);
    Array latest = extend(start);
    while (size_ < basis_.extent(1)) {
      latest = extend(slice(latest, 1, 0, std::min(width, basis_.extent(1) - size_)));
    }
  }

 private:
  // Returns the image of the new columns.
  Array extend(const Array& directions) {
    check_interrupt();
    const std::int64_t n = basis_.extent(0);
    const std::int64_t count = directions.extent(1);
    const auto unseen = [&](const Array& matrix) { return slice(matrix, 0, size_, n - size_); };
    const auto added = [&](const Array& matrix) { return slice(matrix, 1, size_, count); };
    const Array rotated = apply_q(slice(reflectors_, 1, 0, size_), directions, true);
    assign(unseen(added(reflectors_)), qr(unseen(rotated)).reflectors);
    const Array units = eye(n, count, -size_, basis_.dtype(), basis_.device());
    assign(added(basis_), apply_q(slice(reflectors_, 1, 0, size_ + count), units, false));
    Array mapped = map_(added(basis_));
    assign(added(image_), mapped);
    size_ += count;
    return mapped;
  }

  LinearMap map_;
  Array reflectors_;
  Array basis_;
  Array image_;
  std::int64_t size_ = 0;
};

std::vector<std::int64_t> most_wanted(const std::vector<double>& values, Wanted wanted,
                                      std::int64_t count) {
  const auto merit = [&](std::int64_t i) {
    return wanted == Wanted::largest    ? values[i]
           : wanted == Wanted::smallest ? -values[i]
                                        : std::abs(values[i]);
  };
  std::vector<std::int64_t> order(values.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::int64_t a, std::int64_t b) { return merit(a) > merit(b); });
  order.resize(count);
  return order;
}

Eigensystem leading_pairs(const char* name, const LinearMap& map, std::int64_t n, const Array& like,
                          std::int64_t count, Wanted wanted, const SpectrumOptions& options) {
  const std::int64_t kept = std::min(n, 2 * count + 8);
  const std::int64_t size = std::min(n, kept + count * std::max<std::int64_t>(4, 48 / count));
  const double epsilon = machine_epsilon(like.dtype());
  const double tolerance = std::max({options.tolerance, std::pow(epsilon, 0.75), 200 * epsilon});
  Subspace space(map, {n, size}, like);
  Progress progress("Finding eigenvalues");
  Array vectors = Generator(0).normal({n, count}, like.dtype(), like.device());
  double worst = 1;
  for (std::int64_t restart = 0; restart < options.most_restarts; ++restart) {
    space.rebuild(vectors, count);
    const Eigensystem small = symmetric_eigensystem(crossprod(space.basis(), space.image()));
    const std::vector<double> all = fetch(small.values);
    const Array order = send(most_wanted(all, wanted, kept), {kept}, like);
    const Array shares = gather(small.vectors, 1, {order});
    vectors = matmul(space.basis(), shares);

    const Eigensystem found{slice(take(small.values, order), 0, 0, count),
                            slice(vectors, 1, 0, count)};
    const Array residuals = minus(matmul(space.image(), slice(shares, 1, 0, count)),
                                  times(found.vectors, found.values));
    const double norm = std::max(std::abs(all.front()), std::abs(all.back()));
    worst = largest_magnitude(euclidean_norm(residuals, 0));
    if (worst <= tolerance * norm) return {found.values, copy(found.vectors)};
    worst /= norm;
    progress.reach(std::log(worst) / std::log(tolerance));
  }
  throw LinAlgError(text(name, ": no convergence: a relative residual of ", worst,
                         " is left after ", options.most_restarts,
                         " restarts. Allow more, ask for more values or raise the tolerance."));
}

void require_count(const char* name, const SparseMatrix& a, std::int64_t count) {
  const std::int64_t most = std::min(a.extent(0), a.extent(1));
  if (count >= 1 && count <= most) return;
  throw ValueError(text(name, ": k must be from 1 to ", most, " for a matrix of ",
                        describe(a.shape()), ", not ", count));
}

}  // namespace

Wanted wanted_named(std::string_view name) {
  if (name == "LM") return Wanted::largest_magnitude;
  if (name == "LA") return Wanted::largest;
  if (name == "SA") return Wanted::smallest;
  throw ValueError(text("which must be 'LM', 'LA' or 'SA', not '", name, "'"));
}

Eigensystem leading_eigensystem(const SparseMatrix& given, std::int64_t count, Wanted wanted,
                                const SpectrumOptions& options) {
  const char* name = in_host_language("gpuEigs", "eigsh");
  const double scale = safe_scale(given.values());
  const SparseMatrix a = divided_by_scale(checked_operator(name, given), scale);
  require_count(name, a, count);
  if (!is_symmetric(a)) {
    throw ValueError(text(name, ": the matrix is not symmetric. For its singular values, use ",
                          in_host_language("gpuSvds().", "svds.")));
  }
  const auto map = [&](const Array& x) { return matmul(a, x); };
  const Eigensystem found =
      leading_pairs(name, map, a.extent(0), a.values(), count, wanted, options);
  return {divided_by_scale(found.values, 1 / scale), found.vectors};
}

// The eigenvalues of [0 A; A' 0] are the singular values, with no digits lost to squaring.
Svd leading_svd(const SparseMatrix& given, std::int64_t count, const SpectrumOptions& options) {
  const char* name = in_host_language("gpuSvds", "svds");
  const double scale = safe_scale(given.values());
  const SparseMatrix a = divided_by_scale(finite_real(name, given), scale);
  require_count(name, a, count);
  const std::int64_t m = a.extent(0);
  const std::int64_t n = a.extent(1);
  const auto map = [&](const Array& x) {
    return concatenate({matmul(a, slice(x, 0, m, n)), matmul(a.transposed(), slice(x, 0, 0, m))},
                       0);
  };
  const Array both =
      leading_pairs(name, map, m + n, a.values(), count, Wanted::largest, options).vectors;
  const Array right = form_q(qr(slice(both, 0, m, n)).reflectors, count);
  const Svd parts = svd(matmul(a, right));
  return {parts.u, divided_by_scale(parts.values, 1 / scale), matmul(right, parts.v)};
}

}  // namespace gpula
