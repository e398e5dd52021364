#include "factor/qr.hpp"

#include <algorithm>
#include <utility>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "device/progress.hpp"
#include "factor/cooperation.hpp"
#include "factor/group_checks.hpp"
#include "factor/host_lapack.hpp"
#include "factor/panels.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// The reflectors that one product applies.
constexpr std::int64_t kRun = 512;

// The elements of a column that an item holds, which take 64 registers.
std::int64_t cell_depth(DType dtype) { return dtype == DType::complex128 ? 16 : 32; }

// A run of reflections is I - V S^-1 V', where S is the upper triangle of V'V, with each 1 / tau on
// its diagonal (Joffrain and others, "Accumulating Householder transformations, revisited").
// Overwrites `shares`, which holds V'C, and C (LAPACK's larfb).
void apply_run(const Array& v, const Array& gram, const Array& shares, const Array& c,
               bool by_adjoint) {
  if (kind_of(v.dtype()) == Kind::complex) {
    const Array heads =
        diagonal(by_adjoint ? conjugate_transpose(block(v, 0, v.extent(2), 0, v.extent(2))) : v);
    const Array phases = elementwise("divide", {heads, elementwise("real", {heads})});
    assign(diagonal(gram),
           elementwise("where", {heads, elementwise("multiply", {diagonal(gram), phases}), 0}));
  }
  (by_adjoint ? solve_lower : solve_upper)(gram, shares, kHalvedDiagonal);
  multiply_add(c, v, shares, -1, 1);
}

// Applies the reflectors in columns `first` to `next` to the columns from there to `end`. They lie
// side by side, so one product gives V'V and V'C.
void update_columns(const Array& a, std::int64_t first, std::int64_t next, std::int64_t end) {
  if (end == next) return;
  const std::int64_t rows = a.extent(1) - first;
  const std::int64_t count = next - first;
  const Array v = block(a, first, rows, first, count);
  const Array products = new_stack(a, count, end - first);
  multiply_add(products, adjoint(v), block(a, first, rows, first, end - first), 1, 0);
  apply_run(v, block(products, 0, count, 0, count), block(products, 0, count, count, end - next),
            block(a, first, rows, next, end - next), true);
}

// Turns the leading columns of `a`, whose elements are near 1, into reflectors, and returns R.
Array reflect_by_panels(const Array& a, bool always, Cooperation& cooperation) {
  const std::int64_t m = a.extent(1);
  const std::int64_t n = a.extent(2);
  const std::int64_t k = std::min(m, n);
  Array r = zero_stack(a, k, n);
  const std::int64_t depth = cell_depth(a.dtype());
  const StackKernel geqr2 =
      StackProgram(Program("factor/qr.cl").define("DEPTH", depth), a, kQrCheck, panel_group(a, 512))
          .kernel("geqr2");
  // As HEIGHT in the kernel.
  const std::int64_t height =
      depth * (geqr2.group_size() == 1 ? 8 : std::max<std::int64_t>(2, geqr2.group_size() / kTile));
  const std::int64_t words = 2 * kTile * item_size(a.dtype()) / 4;

  const Gathering gathering(a);
  Progress progress("QR factorisation");
  for (std::int64_t start = 0, end = 0; start < k; start = end) {
    end = std::min(k, start + (k - start <= 512 || gathering.is_deep() ? 512 : 256));
    for (std::int64_t first = start; first < end; first += kTile) {
      const std::int64_t width = std::min(kTile, end - first);
      cooperation.run(
          geqr2, {a.extent(0), ceil_div(m - first, height), width + 1, 2 * height * kTile, words},
          Written{a}, Written{r}, to_int(m), to_int(start), to_int(first), to_int(width),
          int{always});
      const auto [from, to] = gathering.after_panel(start, first, first + width, end);
      update_columns(a, from, first + width, to);
    }
    if (end == n) break;
    update_columns(a, start, end, n);
    const Array finished = block(a, start, end - start, end, n - end);
    assign(block(r, start, end - start, end, n - end), finished);
    assign(finished, 0);
    progress.reach(share_factored(end, k));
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

// A very tall panel has more groups than can run at once, so blocks of its rows are factored side
// by side, and then their triangles under the first rows. The blocks' Qs leave those first rows
// alone, so they carry the short matrix's reflectors to the very ones that plain Householder QR
// finds.
Array reflect(const Array& a, bool always, bool keep_reflectors, Cooperation& cooperation) {
  const std::int64_t n = a.extent(2);
  const std::int64_t rows = std::max<std::int64_t>(2048, 4 * n);
  const std::int64_t count = (a.extent(1) - n) / rows;
  const bool fills_device = a.extent(1) > std::int64_t{512} * a.device().multiprocessors;
  if (a.extent(0) > 1 || count < 4 || !fills_device)
    return reflect_by_panels(a, always, cooperation);

  const std::int64_t head = a.extent(1) - count * rows;
  const Array blocks = lowest_blocks(a, count, rows);
  const Array shorter = new_stack(a, head + count * n, n);
  assign(block(shorter, 0, head, 0, n), block(a, 0, head, 0, n));
  assign(lowest_blocks(shorter, count, n), reflect_by_panels(blocks, false, cooperation));
  Array r = reflect(shorter, always, keep_reflectors, cooperation);
  if (!keep_reflectors) return r;
  assign(block(a, 0, head, 0, n), block(shorter, 0, head, 0, n));
  assign(blocks, expand_by_q(blocks, lowest_blocks(shorter, count, n), n));
  return r;
}

Qr scaled_qr(std::string_view complaint, const Array& stack, bool always, bool keep_reflectors,
             NonFinite non_finite) {
  const std::int64_t m = stack.extent(1);
  const std::int64_t k = std::min(m, stack.extent(2));
  if (stack.size() == 0) return {new_stack(stack, m, k), new_stack(stack, k, stack.extent(2))};
  // Scaling a column changes no reflector, and keeps sums of squares in range.
  const Array found_scales = binary_scale(stack, {1});
  const Array scales =
      elementwise("where", {elementwise("isfinite", {found_scales}), found_scales, 1});
  const Array reciprocals = elementwise("divide", {1.0, scales});
  Qr found = geqrf(
      [&] {
        return working_copy(elementwise("multiply", {stack, reciprocals}));
      },
      always, keep_reflectors);
  assign(found.r, elementwise("multiply", {found.r, scales}));
  if (non_finite == NonFinite::refuse) require_finite(complaint, found_scales);
  return found;
}

// Columns of C to the left of a run's first reflector may be the identity's, which it leaves alone.
void apply_runs(const Array& reflectors, const Array& c, bool by_adjoint, bool is_identity) {
  if (c.size() == 0) return;
  const std::int64_t k = reflectors.extent(2);
  // A run of half the rows needs less room than C itself.
  const std::int64_t run = std::min(kRun, ceil_div(c.extent(1), 2 * kTile) * kTile);
  const std::int64_t runs = ceil_div(k, run);
  Progress progress("Applying reflections");
  for (std::int64_t done = 0; done < runs; ++done) {
    const std::int64_t first = (by_adjoint ? done : runs - 1 - done) * run;
    const std::int64_t count = std::min(run, k - first);
    const std::int64_t left = is_identity ? std::min(first, c.extent(2)) : 0;
    const Array v = block(reflectors, first, c.extent(1) - first, first, count);
    const Array rest = block(c, first, c.extent(1) - first, left, c.extent(2) - left);
    const Array gram = new_stack(c, count, count);
    const Array shares = new_stack(c, count, rest.extent(2));
    multiply_add(gram, adjoint(v), v, 1, 0, true);
    multiply_add(shares, adjoint(v), rest, 1, 0);
    apply_run(v, gram, shares, rest, by_adjoint);
    progress.reach(static_cast<double>(done + 1) / static_cast<double>(runs));
  }
}

}  // namespace

Qr geqrf(const std::function<Array()>& working_copy, bool always, bool keep_reflectors) {
  std::optional<Array> first = working_copy();
  return cooperatively(first->device(), [&](Cooperation& cooperation) {
    const Array a = first ? *std::exchange(first, std::nullopt) : working_copy();
    const Array r = reflect(a, always, keep_reflectors, cooperation);
    return Qr{block(a, 0, a.extent(1), 0, r.extent(1)), r};
  });
}

void apply_reflectors(const Array& reflectors, const Array& c, bool transposed) {
  apply_runs(reflectors, c, transposed, false);
}

Array expand_by_q(const Array& reflectors, const Array& top, std::int64_t columns) {
  Array c = identity_stack(top, reflectors.extent(1), columns);
  assign(block(c, 0, top.extent(1), 0, top.extent(2)), top);
  apply_runs(reflectors, c, false, top.size() == 0);
  return c;
}

Qr factor_qr(std::string_view complaint, const Array& stack, Dialect dialect) {
  return scaled_qr(complaint, stack, dialect == Dialect::r, true, NonFinite::refuse);
}

Array factor_r(std::string_view complaint, const Array& stack) {
  return scaled_qr(complaint, stack, false, false, NonFinite::refuse).r;
}

Array triangular_factor(const Array& a, NonFinite non_finite) {
  const BuildAhead ahead("r", {&a},
                         [&](auto& like) { triangular_factor(like[0], NonFinite::propagate); });
  if (auto r = host_lapack::triangular_factor(a)) return *r;
  return from_stack(scaled_qr("qr", to_stack("qr", a), false, false, non_finite).r,
                    leading_shape("qr", a));
}

Qr qr(const Array& a, NonFinite non_finite) {
  const BuildAhead ahead("qr", {&a}, [&](auto& like) { qr(like[0], NonFinite::propagate); });
  const Qr found = scaled_qr("qr", to_stack("qr", a), false, true, non_finite);
  const Shape leading = leading_shape("qr", a);
  return {from_stack(found.reflectors, leading), from_stack(found.r, leading)};
}

Array apply_q(const Array& reflectors, const Array& b, bool transposed) {
  const BuildAhead ahead("apply q", {&reflectors, &b},
                         [&](auto& like) { apply_q(like[0], like[1], transposed); });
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
