#include "sparse/lanczos.hpp"

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "gpula/creation.hpp"
#include "gpula/linalg.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

/// A few columns on the host, row-major.
struct SmallMatrix {
  std::int64_t width;
  std::vector<Number> elements;

  SmallMatrix(std::int64_t rows, std::int64_t width) : width(width), elements(rows * width) {}
  explicit SmallMatrix(const Array& array)
      : width(array.extent(1)), elements(fetch_numbers(array)) {}
  std::int64_t rows() const { return static_cast<std::int64_t>(elements.size()) / width; }
  Number& operator()(std::int64_t i, std::int64_t j) { return elements[i * width + j]; }
  Number operator()(std::int64_t i, std::int64_t j) const { return elements[i * width + j]; }

  /// Adds a b to the rows from `first`, taking the rows of `a` from `skipped`.
  void add_product(std::int64_t first, const SmallMatrix& a, const SmallMatrix& b,
                   std::int64_t skipped = 0) {
    for (std::int64_t i = skipped; i < a.rows(); ++i) {
      for (std::int64_t k = 0; k < width; ++k) {
        for (std::int64_t j = 0; j < width; ++j)
          (*this)(first + i - skipped, j) += a(i, k) * b(k, j);
      }
    }
  }
};

/// One round of Cholesky's QR.
struct GramFactor {
  SmallMatrix r;
  SmallMatrix inverse;
  /// Whether the columns were far enough from dependent to come out orthonormal.
  bool is_sound = true;

  // A column that rounding hides behind the earlier ones is only scaled, for the next round.
  GramFactor(const SmallMatrix& gram, DType dtype)
      : r(gram.width, gram.width), inverse(gram.width, gram.width) {
    const std::int64_t width = gram.width;
    for (std::int64_t i = 0; i < width; ++i) {
      const auto rest = [&](std::int64_t j) {
        Number left = gram(i, j);
        for (std::int64_t k = 0; k < i; ++k) left -= std::conj(r(k, i)) * r(k, j);
        return left;
      };
      const double square = gram(i, i).real();
      const double floor = std::max(100 * machine_epsilon(dtype) * square, smallest_normal(dtype));
      const double pivot = rest(i).real();
      is_sound = is_sound && pivot > std::max(square / 100, floor);
      r(i, i) = std::sqrt(std::max(pivot, floor));
      for (std::int64_t j = i + 1; j < width && pivot > floor; ++j) r(i, j) = rest(j) / r(i, i);
    }
    for (std::int64_t j = 0; j < width; ++j) {
      for (std::int64_t i = j; i >= 0; --i) {
        Number left = i == j ? 1 : 0;
        for (std::int64_t k = i + 1; k <= j; ++k) left -= r(i, k) * inverse(k, j);
        inverse(i, j) = left / r(i, i);
      }
    }
  }
};

Array complement_of(const Array& columns) {
  const std::int64_t n = columns.extent(0);
  if (columns.extent(1) == 0) return eye(n, n, 0, columns.dtype(), columns.device());
  return form_q(qr(columns).reflectors, n);
}

}  // namespace

Lanczos::Lanczos(LinearMap map, const Array& locked, const Array& start, std::int64_t size,
                 Generator& random)
    : map_(std::move(map)),
      random_(random),
      locked_(locked.extent(1)),
      width_(start.extent(1)),
      size_(size),
      is_whole_space_(start.extent(0) - locked_ <= 2 * size),
      basis_(is_whole_space_ ? complement_of(locked)
                             : empty({start.extent(0), locked_ + size + width_}, start.dtype(),
                                     start.device(), Order::column_major)),
      newest_(start) {
  if (locked_ > 0) assign(slice(basis_, 1, 0, locked_), locked);
  if (is_whole_space_) {
    mapped_ = start.extent(0) - locked_;
    // Reflections leave errors along the locked columns, which may be those of huge values.
    assign(active(0, mapped_), projected_off(locked, active(0, mapped_)));
    return;
  }
  projection_.resize(size * size);
  append(start, 0);
}

Array Lanczos::active(std::int64_t first, std::int64_t count) const {
  return slice(basis_, 1, locked_ + first, count);
}

std::vector<Number> Lanczos::append(Array block, std::int64_t coupled) {
  constexpr int kMostRounds = 12;
  const Array known = slice(basis_, 1, 0, locked_ + filled_);
  SmallMatrix coordinates(filled_ + width_, width_);
  // The block as it was given is the basis times `coordinates`, plus `block` times `rest`.
  SmallMatrix rest(width_, width_);
  for (std::int64_t j = 0; j < width_; ++j) rest(j, j) = 1;
  const auto remove = [&](const Array& columns) {
    Array shares = overlaps(columns, block);
    if (columns.extent(1) > 0) block = minus(block, matmul(columns, shares));
    return shares;
  };
  std::optional<Array> large_shares;
  if (coupled < filled_) large_shares = remove(active(coupled, filled_ - coupled));

  for (int round = 0;; ++round) {
    const Array found = remove(known);
    const SmallMatrix gram(overlaps(block, block));
    const SmallMatrix shares(found);
    if (round == 0 && large_shares)
      coordinates.add_product(coupled, SmallMatrix(*large_shares), rest);
    coordinates.add_product(0, shares, rest, locked_);
    const GramFactor factor(gram, block.dtype());
    bool is_done = factor.is_sound;
    for (std::int64_t j = 0; j < width_; ++j) {
      double removed = 0;
      for (std::int64_t i = 0; i < shares.rows(); ++i) removed += std::norm(shares(i, j));
      if (!std::isfinite(removed + gram(j, j).real())) refuse_non_finite("operator");
      is_done = is_done && 4 * removed <= std::norm(factor.r(j, j));
    }
    block = matmul(block, send_numbers(factor.inverse.elements, {width_, width_}, block));
    SmallMatrix product(width_, width_);
    product.add_product(0, factor.r, rest);
    rest = product;
    if (is_done) break;
    if (round == kMostRounds) throw LinAlgError("Lanczos's method found no new direction");
    // A column that goes on shrinking lies in the basis, and any other direction will do.
    for (std::int64_t j = 0; j < width_ && round % 3 == 2; ++j) {
      if (std::abs(factor.r(j, j)) > 0.1) continue;
      assign(select(block, 1, j),
             random_.normal({block.extent(0)}, real_part_of(block.dtype()), block.device()));
      for (std::int64_t k = 0; k < width_; ++k) rest(j, k) = 0;
    }
  }
  std::copy(rest.elements.begin(), rest.elements.end(), &coordinates(filled_, 0));
  assign(active(filled_, width_), block);
  newest_ = block;
  filled_ += width_;
  return coordinates.elements;
}

// In portions, since the map may pass through far longer vectors.
Array Lanczos::whole_projection() const {
  const Array all = active(0, mapped_);
  Array projection = empty({mapped_, mapped_}, all.dtype(), all.device());
  for (std::int64_t first = 0; first < mapped_; first += 32) {
    const std::int64_t count = std::min<std::int64_t>(32, mapped_ - first);
    const Array image = projected_off(slice(basis_, 1, 0, locked_), map_(active(first, count)));
    assign(slice(projection, 1, first, count), overlaps(all, image));
  }
  require_finite("operator", projection);
  return projection;
}

void Lanczos::expand() {
  std::vector<Number> coordinates;
  while (!is_whole_space_ && filled_ <= size_) {
    check_interrupt();
    coordinates = append(map_(newest_), mapped_ == kept_ ? 0 : mapped_ - width_);
    for (std::int64_t i = 0; i < mapped_ + width_; ++i) {
      std::copy_n(&coordinates[i * width_], width_, &projection_[i * size_ + mapped_]);
    }
    mapped_ += width_;
  }
  const Array projection =
      is_whole_space_
          ? whole_projection()
          : slice(slice(send_numbers(projection_, {size_, size_}, basis_), 0, 0, mapped_), 1, 0,
                  mapped_);
  const Eigensystem small = symmetric_eigensystem(projection, Triangle::upper);
  values_ = fetch(small.values);
  shares_ = small.vectors;
  residuals_.assign(mapped_, 0);
  if (is_whole_space_) return;
  const SmallMatrix last(slice(small.vectors, 0, mapped_ - width_, width_));
  for (std::int64_t pair = 0; pair < mapped_; ++pair) {
    for (std::int64_t i = 0; i < width_; ++i) {
      Number part = 0;
      for (std::int64_t k = 0; k < width_; ++k) {
        part += coordinates[(mapped_ + i) * width_ + k] * last(k, pair);
      }
      residuals_[pair] = std::hypot(residuals_[pair], std::abs(part));
    }
  }
}

Array Lanczos::vectors(const std::vector<std::int64_t>& places) const {
  return matmul(active(0, mapped_), chosen_columns(shares_.value(), places));
}

void Lanczos::restart(const std::vector<std::int64_t>& places) {
  kept_ = static_cast<std::int64_t>(places.size());
  assign(active(0, kept_), vectors(places));
  assign(active(kept_, width_), newest_);
  std::fill(projection_.begin(), projection_.end(), 0);
  for (std::int64_t i = 0; i < kept_; ++i) projection_[i * size_ + i] = values_[places[i]];
  mapped_ = kept_;
  filled_ = kept_ + width_;
}

}  // namespace gpula
