#include "factor/qr.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "device/progress.hpp"
#include "factor/panels.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// Turns the leading columns of `a`, whose elements are near 1, into reflectors, and returns R.
Array reflect_by_panels(const Array& a, bool always) {
  const std::int64_t m = a.extent(1);
  const std::int64_t n = a.extent(2);
  const std::int64_t k = std::min(m, n);
  Array r = zero_stack(a, k, n);
  const Array couplings = new_stack(a, kLeaf, kLeaf);
  const StackProgram program(Program("factor/qr.cl"), a, column_group(a));
  const StackKernel geqr2 = program.kernel("factor_columns");
  const StackKernel larfb = program.kernel("apply_columns");
  const auto factor = [&](std::int64_t start, std::int64_t width) {
    const std::int64_t end = start + width;
    for (std::int64_t first = start; first < end; first += kLeaf) {
      const std::int64_t count = std::min(kLeaf, end - first);
      const std::int64_t rest = end - first - count;
      geqr2.run({a.extent(0), 2 * kLeaf * kLeaf * m}, Written{a}, Written{r}, Written{couplings},
                to_int(m), to_int(first), to_int(count), int{always});
      larfb.run({a.extent(0) * rest, 2 * kLeaf * m}, Written{a}, couplings, to_int(m),
                to_int(first), to_int(rest));
    }
  };
  const auto update = [&](std::int64_t first, std::int64_t count, std::int64_t end) {
    apply_reflectors(block(a, first, m - first, first, count),
                     block(a, first, m - first, first + count, end - first - count), true);
  };
  factor_by_panels("QR factorisation", a, k, panel_width(a), factor, update);
  if (n > k) {
    update(0, k, n);
    assign(block(r, 0, k, k, n - k), block(a, 0, k, k, n - k));
  }
  return r;
}

// `count` blocks of `rows` rows, from the foot of one matrix, as a stack.
Array lowest_blocks(const Array& a, std::int64_t count, std::int64_t rows) {
  return {a.storage(),
          a.dtype(),
          {count, rows, a.extent(2)},
          {rows, 1, a.stride(2)},
          a.offset() + a.extent(1) - count * rows};
}

// A tall matrix has too few columns to fill a device, so blocks of its rows are factored side by
// side, and then their triangles under the first rows. The blocks' Qs leave those first rows alone,
// so they carry the short matrix's reflectors to the very ones that plain Householder QR finds.
Array reflect(const Array& a, bool always, bool keep_reflectors) {
  const std::int64_t n = a.extent(2);
  const std::int64_t rows = std::max<std::int64_t>(2048, 4 * n);
  const std::int64_t count = (a.extent(1) - n) / rows;
  if (a.extent(0) > 1 || count < 4) return reflect_by_panels(a, always);

  const std::int64_t head = a.extent(1) - count * rows;
  const Array blocks = lowest_blocks(a, count, rows);
  const Array shorter = new_stack(a, head + count * n, n);
  assign(block(shorter, 0, head, 0, n), block(a, 0, head, 0, n));
  assign(lowest_blocks(shorter, count, n), reflect_by_panels(blocks, false));
  Array r = reflect(shorter, always, keep_reflectors);
  if (!keep_reflectors) return r;
  assign(block(a, 0, head, 0, n), block(shorter, 0, head, 0, n));
  assign(blocks, expand_by_q(blocks, lowest_blocks(shorter, count, n), n));
  return r;
}

Qr scaled_qr(std::string_view complaint, const Array& stack, bool always, bool keep_reflectors) {
  const std::int64_t m = stack.extent(1);
  const std::int64_t k = std::min(m, stack.extent(2));
  if (stack.size() == 0) return {new_stack(stack, m, k), new_stack(stack, k, stack.extent(2))};
  // Scaling a column changes no reflector, and keeps sums of squares in range.
  const Array scales = binary_scale(stack, {1});
  require_finite(complaint, scales);
  const Array a = working_copy(elementwise("divide", {stack, scales}));
  const Array r = reflect(a, always, keep_reflectors);
  assign(r, elementwise("multiply", {r, scales}));
  return {block(a, 0, m, 0, k), r};
}

}  // namespace

// A run of reflections is I - V S^-1 V', where S is the upper triangle of V'V with half its
// diagonal (Joffrain and others, "Accumulating Householder transformations, revisited").
void apply_reflectors(const Array& reflectors, const Array& c, bool transposed) {
  if (c.size() == 0) return;
  const std::int64_t k = reflectors.extent(2);
  const std::int64_t runs = ceil_div(k, kBlock);
  Progress progress("Applying reflections");
  for (std::int64_t done = 0; done < runs; ++done) {
    const std::int64_t first = (transposed ? done : runs - 1 - done) * kBlock;
    const std::int64_t count = std::min(kBlock, k - first);
    const Array v = block(reflectors, first, c.extent(1) - first, first, count);
    const Array rest = block(c, first, c.extent(1) - first, 0, c.extent(2));
    const Array gram = new_stack(c, count, count);
    const Array shares = new_stack(c, count, c.extent(2));
    multiply_add(gram, matrix_transpose(v), v, 1, 0, true);
    multiply_add(shares, matrix_transpose(v), rest, 1, 0);
    (transposed ? solve_lower : solve_upper)(gram, shares, Diagonal::halved);
    multiply_add(rest, v, shares, -1, 1);
    progress.reach(static_cast<double>(done + 1) / static_cast<double>(runs));
  }
}

Array expand_by_q(const Array& reflectors, const Array& top, std::int64_t columns) {
  Array c = identity_stack(top, reflectors.extent(1), columns);
  assign(block(c, 0, top.extent(1), 0, top.extent(2)), top);
  apply_reflectors(reflectors, c, false);
  return c;
}

Qr factor_qr(std::string_view complaint, const Array& stack, Dialect dialect) {
  return scaled_qr(complaint, stack, dialect == Dialect::r, true);
}

Array factor_r(std::string_view complaint, const Array& stack) {
  return scaled_qr(complaint, stack, false, false).r;
}

Array triangular_factor(const Array& a) {
  return from_stack(factor_r("qr", to_stack("qr", a)), leading_shape("qr", a));
}

Qr qr(const Array& a) {
  const Qr found = factor_qr("qr", to_stack("qr", a));
  const Shape leading = leading_shape("qr", a);
  return {from_stack(found.reflectors, leading), from_stack(found.r, leading)};
}

Array apply_q(const Array& reflectors, const Array& b, bool transposed) {
  const System system = System::of("qr", reflectors, b);
  const Array c = working_copy(system.b);
  apply_reflectors(system.a, c, transposed);
  return system.result(c);
}

Array form_q(const Array& reflectors, std::int64_t columns) {
  const Array v = to_stack("qr", reflectors);
  return from_stack(expand_by_q(v, block(v, 0, 0, 0, 0), columns), leading_shape("qr", reflectors));
}

}  // namespace gpula
