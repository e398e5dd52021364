#include "gemm/by_int8.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "device/kernel.hpp"
#include "gpula/views.hpp"
#include "ozaki/ozaki.hpp"

namespace gpula {
namespace {

// Each matrix of a stack costs the host two waits, so even when the tier is forced, more small ones
// than this stay native.
constexpr std::int64_t kMostSmallMatrices = 16;

ozaki::Extents piece_extents(ozaki::Extents extents) {
  for (std::int64_t* extent : {&extents.m, &extents.n, &extents.k}) {
    *extent = ceil_div(*extent, ceil_div(*extent, ozaki::kMostExtent));
  }
  return extents;
}

// Calls `run` with pieces that one call of `ozaki::multiply` can take, until it returns false.
template <typename Run>
bool for_each_piece(const ozaki::Job& job, Run run) {
  const ozaki::Extents whole = job.extents();
  const ozaki::Extents step = piece_extents(whole);
  const auto part = [](const Array& matrix, int axis, std::int64_t first, std::int64_t most) {
    return slice(matrix, axis, first, std::min(most, matrix.extent(axis) - first));
  };
  for (std::int64_t top = 0; top < whole.m; top += step.m) {
    for (std::int64_t left = 0; left < whole.n; left += step.n) {
      for (std::int64_t first = 0; first < whole.k; first += step.k) {
        const ozaki::Job piece{part(part(job.a, 0, top, step.m), 1, first, step.k),
                               part(part(job.b, 1, left, step.n), 0, first, step.k),
                               part(part(job.c, 0, top, step.m), 1, left, step.n),
                               job.alpha,
                               first == 0 ? job.beta : 1,
                               job.symmetric && top == left,
                               job.mirrored};
        if (!run(piece)) return false;
      }
    }
  }
  return true;
}

bool suits_stack(const Device& device, DType dtype, std::int64_t count, ozaki::Extents extents,
                 ozaki::Scope scope) {
  extents = piece_extents(extents);
  const bool is_small = extents.m * extents.n * extents.k < 1 << 24;
  return !(is_small && count > kMostSmallMatrices) && ozaki::suits(device, dtype, extents, scope);
}

// For stacks of one shape. It stops at the first matrix that is left to a native kernel.
bool multiply_exactly(const Array& a, const Array& b, const Array& c, bool symmetric) {
  if (c.rank() > 2) {
    for (std::int64_t i = 0; i < c.extent(0); ++i) {
      if (!multiply_exactly(select(a, 0, i), select(b, 0, i), select(c, 0, i), symmetric)) {
        return false;
      }
    }
    return true;
  }
  return for_each_piece({a, b, c, 1, 0, symmetric}, [](const ozaki::Job& piece) {
    return ozaki::multiply(piece, ozaki::Scope::exact).has_value();
  });
}

Array first_matrix(Array stack) {
  while (stack.rank() > 2) stack = select(stack, 0, 0);
  return stack;
}

}  // namespace

bool serves_updates(const Array& stack) {
  const std::int64_t depth = std::min({stack.extent(1), stack.extent(2), std::int64_t{512}});
  return depth > 0 && suits_stack(stack.device(), real_part_of(stack.dtype()), stack.extent(0),
                                  {stack.extent(1), stack.extent(2), depth}, ozaki::Scope::guarded);
}

bool serves_large_products(const Device& device, DType dtype) {
  constexpr std::int64_t kLarge = 16384;
  if (dtype == DType::complex128) dtype = DType::float64;
  const ozaki::Scope scope = is_floating(dtype) ? ozaki::Scope::guarded : ozaki::Scope::exact;
  return ozaki::suits(device, dtype, {kLarge, kLarge, kLarge}, scope) &&
         ozaki::is_trusted(device, dtype) &&
         // The unit that passed may be a slower one.
         ozaki::suits(device, dtype, {kLarge, kLarge, kLarge}, scope);
}

bool suits_int8(const Gemm& product) {
  return !product.is_native &&
         suits_stack(product.c.device(), product.c.dtype(), product.c.extent(0),
                     {product.m(), product.n(), product.k(), product.symmetric},
                     ozaki::Scope::guarded);
}

bool suits_int8_as_real(const Gemm& product) {
  // They are twice as tall and deep, and a large one is taken in four pieces.
  return suits_stack(product.c.device(), DType::float64, product.c.extent(0),
                     {2 * product.m(), product.n(), ceil_div(product.k(), 2)},
                     ozaki::Scope::guarded);
}

void gemm_by_int8(const Gemm& product) {
  for (std::int64_t i = 0; i < product.c.extent(0); ++i) {
    const ozaki::Job job{select(product.a, 0, i),
                         select(product.b, 0, i),
                         select(product.c, 0, i),
                         product.alpha,
                         product.beta,
                         product.symmetric,
                         product.mirrored};
    for_each_piece(job, [](const ozaki::Job& piece) {
      if (ozaki::multiply(piece, ozaki::Scope::guarded)) return true;
      Gemm native{expand_axis(piece.a, 0),
                  expand_axis(piece.b, 0),
                  expand_axis(piece.c, 0),
                  piece.alpha,
                  piece.beta,
                  piece.symmetric,
                  piece.mirrored};
      native.is_native = true;
      gemm(native);
      return true;
    });
  }
}

std::optional<Array> exact_product(const Array& a, const Array& b, const Shape& stack,
                                   bool symmetric, Dialect dialect) {
  const DType dtype = a.dtype();
  // A row-major A B is the column-major B' A'.
  const bool is_swapped = dialect != Dialect::r;
  ozaki::Extents extents{a.extent(-2), b.extent(-1), a.extent(-1), symmetric};
  if (is_swapped) std::swap(extents.m, extents.n);
  const auto suits = [&](ozaki::Scope scope) {
    return suits_stack(a.device(), dtype, element_count(stack), extents, scope);
  };
  // The guarded tier finds small integers by itself.
  if (!suits(ozaki::Scope::exact) || suits(ozaki::Scope::guarded)) return std::nullopt;
  if (is_floating(dtype) &&
      !(ozaki::looks_short(first_matrix(a)) && ozaki::looks_short(first_matrix(b)))) {
    return std::nullopt;
  }
  const auto stacked = [&](std::int64_t rows, std::int64_t columns) {
    Shape shape = stack;
    shape.insert(shape.end(), {rows, columns});
    return shape;
  };
  const Array left =
      broadcast_to(is_swapped ? swap_axes(b, -1, -2) : a, stacked(extents.m, extents.k));
  const Array right =
      broadcast_to(is_swapped ? swap_axes(a, -1, -2) : b, stacked(extents.k, extents.n));
  const Array transposed = empty(stacked(extents.n, extents.m), dtype, a.device());
  const Array c = swap_axes(transposed, -1, -2);
  if (!multiply_exactly(left, right, c, symmetric)) return std::nullopt;
  return is_swapped ? transposed : c;
}

}  // namespace gpula
