#pragma once

#include <optional>

#include "gpula/array.hpp"

/// Products of doubles and of integers by exact int8 products: Ozaki scheme II (Ozaki, Uchino and
/// Imamura, arXiv:2504.08009). Lines are scaled to whole numbers, multiplied modulo several small
/// moduli, and put together again by the Chinese remainder theorem.
namespace gpula::ozaki {

/// The most of each extent for one call. No int32 sum of that many terms overflows.
inline constexpr std::int64_t kMostExtent = (1 << 17) - 128;

struct Extents {
  std::int64_t m, n, k;
  bool symmetric = false;
};

/// C = alpha A B + beta C for matrices of one real, integer or boolean type. Integers wrap, and
/// take only alpha = 1 and a beta of 0 or 1.
struct Job {
  Array a;
  Array b;
  /// Its columns are contiguous.
  Array c;
  double alpha = 1;
  double beta = 0;
  /// As in `Gemm`.
  bool symmetric = false;
  bool mirrored = true;
  /// As if `GPULA_GEMM` were ozaki.
  bool is_forced = false;

  Extents extents() const { return {c.extent(0), c.extent(1), a.extent(1), symmetric}; }
};

enum class Scope : std::uint8_t {
  /// Finite data that few products hold exactly, such as small integers.
  exact,
  /// Any doubles: the guard chooses the moduli, and leaves some tiles to native arithmetic.
  guarded
};

struct Report {
  /// Without the guard's.
  int int8_products;
  std::int64_t native_tiles;
};

/// Whether `GPULA_GEMM` is ozaki.
bool is_forced();
/// Whether a product is worth trying, by its shape and the device alone.
bool suits(const Device& device, DType dtype, const Extents& extents, Scope scope);
/// Whether a sample of a floating matrix has as few digits as small integers have.
bool looks_short(const Array& matrix);

/// Returns nothing, with C untouched, if the data, the memory left or a failed self-check leaves
/// the product to a native kernel.
std::optional<Report> multiply(const Job& job, Scope scope);

/// Whether the device has a unit, and conversions for the type, that pass their self-checks.
bool is_trusted(const Device& device, DType dtype);

}  // namespace gpula::ozaki
