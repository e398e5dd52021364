// Cuppen's divide and conquer, from blocks of one row upwards, with all merges of a size at once.
// The host decides what deflates; the secular equations and the products are the device's.

#include "spectral/tridiagonal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "device/progress.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/indexing.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

/// As in kernels/spectral/tridiagonal.cl.
struct Term {
  double pole, z, cosine = 1, sine = 0;
};

struct Origin {
  int source, partner = -1, kept = 0;
};

// Fills in the terms of D + z z' for one block. A term is deflated if its z is negligible, or can
// be rotated into that of a pole close by.
void deflate(const double* poles, const double* z, int size, double tolerance, Term* terms,
             Origin* origins) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return poles[a] < poles[b]; });
  const double length = std::sqrt(std::inner_product(z, z + size, z, 0.0));
  int kept = 0;
  int first_deflated = size;
  for (const int source : order) {
    Term term{poles[source], z[source]};
    const bool negligible = std::abs(term.z) * length <= tolerance;
    if (!negligible && kept > 0) {
      const Term previous = terms[kept - 1];
      const double both = std::hypot(previous.z, term.z);
      const double cosine = term.z / both;
      const double sine = previous.z / both;
      const double gap = term.pole - previous.pole;
      if (std::abs(gap * cosine * sine) <= tolerance) {
        const int partner = origins[--kept].source;
        terms[--first_deflated] = {previous.pole + sine * sine * gap, 0, cosine, sine};
        origins[first_deflated] = {partner, source};
        term = {term.pole - sine * sine * gap, both};
      }
    }
    const int place = negligible ? --first_deflated : kept++;
    terms[place] = term;
    origins[place] = {source};
  }
  origins[0].kept = kept;
}

// C = A B for `count` blocks along the diagonals, `step` apart. Each C is `rows` x `columns`, and
// lies `skip` rows below the diagonal.
void multiply_blocks(const Array& c, const Array& a, const Array& b, std::int64_t corner,
                     std::int64_t count, std::int64_t step, std::int64_t skip, std::int64_t rows,
                     std::int64_t columns) {
  if (count == 0 || rows <= 0) return;
  // A product has one stack axis, so the shorter of the two is a loop.
  const int looped = c.extent(0) > count ? 1 : 0;
  const auto blocks = [&](const Array& of, std::int64_t column, std::int64_t width) {
    return Array(of.storage(), of.dtype(), {of.extent(0), count, rows, width},
                 {of.stride(0), step * (of.stride(1) + of.stride(2)), of.stride(1), of.stride(2)},
                 of.offset() + (corner + skip) * of.stride(1) + (corner + column) * of.stride(2));
  };
  for (std::int64_t i = 0; i < std::min(c.extent(0), count); ++i) {
    multiply_add(select(blocks(c, 0, columns), looped, i), select(blocks(a, skip, rows), looped, i),
                 select(blocks(b, 0, columns), looped, i), 1, 0);
  }
}

class DivideAndConquer {
 public:
  explicit DivideAndConquer(const Array& band)
      : program_(Program("spectral/tridiagonal.cl"), band),
        count_(band.extent(0)),
        n_(band.extent(1)),
        values_(fetch(select(band, 2, 0))),
        couplings_(fetch(select(band, 2, 1))),
        tolerances_(count_),
        vectors_(identity_stack(band, n_, n_)),
        merged_(new_stack(band, n_, n_)),
        mixing_(matrix_transpose(new_stack(band, n_, n_))) {
    // Tearing out every coupling leaves blocks of one row.
    for (std::int64_t at = 0; at < count_ * n_; ++at) {
      const double torn = std::abs(couplings_[at]) + (at > 0 ? std::abs(couplings_[at - 1]) : 0);
      const double bound = machine_epsilon(band.dtype()) * (std::abs(values_[at]) + torn);
      tolerances_[at / n_] = std::max(tolerances_[at / n_], bound);
      values_[at] -= torn;
    }
  }

  // Joins the blocks in pairs, into blocks of `size`.
  void merge(std::int64_t size) {
    const std::int64_t half = size / 2;
    find_mixing(size);
    const std::int64_t whole = n_ / size;
    const std::int64_t rest = n_ % size;
    for (const std::int64_t skip : {std::int64_t{0}, half}) {
      multiply_blocks(merged_, vectors_, mixing_, 0, whole, size, skip, half, size);
      multiply_blocks(merged_, vectors_, mixing_, whole * size, 1, size, skip,
                      std::min(half, rest - skip), rest);
    }
    std::swap(vectors_, merged_);
  }

  Eigensystem largest(std::int64_t wanted) && {
    mixing_ = merged_ = vectors_;
    std::vector<std::int64_t> chosen;
    std::vector<double> values;
    std::vector<std::int64_t> order(n_);
    for (std::int64_t matrix = 0; matrix < count_; ++matrix) {
      const double* own = &values_[matrix * n_];
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return own[a] < own[b]; });
      for (std::int64_t place = n_ - wanted; place < n_; ++place) {
        chosen.push_back(order[place]);
        values.push_back(own[order[place]]);
      }
    }
    return {send(values, {count_, wanted}, vectors_),
            matrix_transpose(take_along_axis(matrix_transpose(vectors_),
                                             send(chosen, {count_, wanted, 1}, vectors_), 1))};
  }

 private:
  // The rows of the halves' vectors that meet at each tear, weighted by its coupling.
  std::vector<double> find_z(std::int64_t size) const {
    std::vector<std::int64_t> rows(n_);
    for (std::int64_t j = 0; j < n_; ++j) {
      const std::int64_t tear = std::min(j / size * size + size / 2, n_);
      rows[j] = j < tear ? tear - 1 : tear;
    }
    std::vector<double> z = fetch(take_along_axis(vectors_, send(rows, {1, 1, n_}, vectors_), 1));
    for (std::int64_t at = 0; at < count_ * n_; ++at) {
      const std::int64_t j = at % n_;
      const bool after = j % size >= size / 2;
      const double coupling = couplings_[at - j + rows[j] - (after ? 1 : 0)];
      z[at] *= std::copysign(std::sqrt(std::abs(coupling)), after ? coupling : 1);
    }
    return z;
  }

  void find_mixing(std::int64_t size) {
    const std::int64_t items = count_ * n_;
    const std::vector<double> z = find_z(size);
    std::vector<Term> host_terms(items);
    std::vector<Origin> host_origins(items);
    for (std::int64_t matrix = 0; matrix < count_; ++matrix) {
      for (std::int64_t corner = 0; corner < n_; corner += size) {
        const std::int64_t at = matrix * n_ + corner;
        deflate(&values_[at], &z[at], to_int(std::min(size, n_ - corner)), tolerances_[matrix],
                &host_terms[at], &host_origins[at]);
      }
    }
    const Device& device = vectors_.device();
    const DType dtype = vectors_.dtype();
    const Array terms =
        upload(host_terms.data(), {items, 4}, DType::float64, Order::row_major, device, dtype);
    const Array origins =
        upload(host_origins.data(), {items, 3}, DType::int32, Order::row_major, device);
    const auto run = [&](const char* kernel, const auto&... arguments) {
      program_.kernel(kernel).run_items(items, 50 * size, terms, origins, to_int(n_), to_int(size),
                                        items, arguments...);
    };
    const Array roots = empty({items, 2}, dtype, device);
    const Array values = empty({items}, dtype, device);
    const Array fitted = empty({items}, dtype, device);
    run("find_roots", Written{roots}, Written{values});
    run("fit_z", roots, Written{fitted});
    run("find_vectors", roots, fitted, Written{mixing_});
    values_ = fetch(values);
  }

  StackProgram program_;
  std::int64_t count_;
  std::int64_t n_;
  std::vector<double> values_;
  std::vector<double> couplings_;
  std::vector<double> tolerances_;
  // Only the diagonal blocks of these three are in use.
  Array vectors_;
  Array merged_;
  Array mixing_;
};

}  // namespace

Array band_eigenvalues(const Array& band) {
  const std::int64_t items = band.extent(0) * band.extent(1);
  const Array values = new_stack(band, band.extent(1), 1);
  const StackProgram program(Program("spectral/tridiagonal.cl"), band);
  program.kernel("bisect").run_items(items, 600 * band.extent(1), band, Written{values},
                                     to_int(band.extent(1)), items);
  return select(values, 2, 0);
}

Eigensystem band_eigensystem(const Array& band, std::int64_t count) {
  const auto n = static_cast<double>(band.extent(1));
  Progress progress("Finding vectors");
  DivideAndConquer solver(band);
  for (std::int64_t size = 2; size / 2 < band.extent(1); size *= 2) {
    solver.merge(size);
    progress.reach(std::pow(static_cast<double>(size) / n, 2));
  }
  return std::move(solver).largest(count);
}

}  // namespace gpula
