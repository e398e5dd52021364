#include "spectral/jacobi.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "factor/stacks.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "spectral/group_checks.hpp"

namespace gpula {
namespace {

// In elements, for each of A and V: one matrix of the longest side, or four of half that.
std::int64_t capacity_for(const Array& like) {
  constexpr std::int64_t kWanted = 4 * (kJacobiSide / 2 + 1) * (kJacobiSide / 2);
  constexpr std::int64_t kOtherBytes = 4096;
  const bool fits =
      2 * kWanted * item_size(like.dtype()) + kOtherBytes <= like.device().local_memory_bytes;
  return fits ? kWanted : kWanted / 2;
}

std::int64_t even_side(std::int64_t columns) { return columns + columns % 2; }
std::int64_t odd_stride(std::int64_t rows) { return even_side(rows) + 1; }

// A lone matrix wants many items. In a large stack, those that idle take the others' time.
std::int64_t group_for(const Array& stack) {
  return stack.extent(0) > 4 * std::int64_t{stack.device().multiprocessors} ? 128 : 256;
}

// One launch of a kernel of jacobi.cl, whose groups each report a fault.
class JacobiLaunch {
 public:
  JacobiLaunch(const Array& stack, std::int64_t kept_columns)
      : stack_(stack),
        program_(jacobi_program("spectral/jacobi.cl", stack), stack,
                 group_check(SpectralFamily::jacobi, stack.dtype()), group_for(stack)),
        packing_(jacobi_packing(stack, program_.group_size(), stack.extent(0), stack.extent(1),
                                stack.extent(2), kept_columns)) {}

  template <typename... Values>
  void run(std::string_view complaint, std::string_view kernel, const Values&... values) const {
    const Work work = jacobi_work(packing_, stack_.extent(0));
    const Array faults = empty({work.groups}, DType::int32, stack_.device());
    program_.kernel(kernel).run(work, packing_, stack_.extent(0), stack_, values...,
                                Written{faults});
    const std::vector<int> found = fetch<int>(faults, DType::int32);
    const int worst = *std::max_element(found.begin(), found.end());
    if (worst == kJacobiNotFinite) refuse_non_finite(complaint);
    if (worst == kJacobiSolved) return;
    throw LinAlgError(text("Jacobi's method did not converge for a matrix of ", stack_.extent(1),
                           " x ", stack_.extent(2), " on ", stack_.device().id,
                           ". Try another device."));
  }

 private:
  Array stack_;
  StackProgram program_;
  JacobiPacking packing_;
};

Array room_for_values(const Array& stack) {
  return empty({stack.extent(0), stack.extent(2)}, real_part_of(stack.dtype()), stack.device());
}

}  // namespace

bool suits_jacobi(const Array& stack, std::int64_t columns) {
  const std::int64_t width = even_side(std::max(stack.extent(2), columns));
  return width <= kJacobiSide && width * odd_stride(stack.extent(1)) <= capacity_for(stack);
}

Eigensystem jacobi_eigensystem(std::string_view complaint, const Array& stack, bool wants_vectors) {
  const std::int64_t n = stack.extent(1);
  Eigensystem found{room_for_values(stack), new_stack(stack, n, wants_vectors ? n : 0)};
  JacobiLaunch(stack, n).run(complaint, "jacobi_eigensystem", to_int(n), Written{found.values},
                             Written{found.vectors}, int{wants_vectors});
  return found;
}

Svd jacobi_svd(std::string_view complaint, const Array& stack, std::int64_t u_columns,
               const std::optional<Array>& exponents) {
  const std::int64_t n = stack.extent(2);
  Svd found{new_stack(stack, stack.extent(1), u_columns), room_for_values(stack),
            new_stack(stack, n, std::min(n, u_columns))};
  JacobiLaunch(stack, u_columns)
      .run(complaint, "jacobi_svd", to_int(stack.extent(1)), to_int(n), int{exponents.has_value()},
           exponents ? *exponents : empty({0}, DType::int32, stack.device()), Written{found.values},
           Written{found.u}, to_int(u_columns), Written{found.v});
  return found;
}

Program jacobi_program(std::string_view file, const Array& like) {
  return Program(file).define("CAPACITY", capacity_for(like));
}

JacobiPacking jacobi_packing(const Array& like, std::int64_t group, std::int64_t count,
                             std::int64_t rows, std::int64_t columns, std::int64_t kept_columns) {
  const std::int64_t side = even_side(columns);
  const std::int64_t width = std::max(side, kept_columns);
  const std::int64_t stride = odd_stride(rows);
  const std::int64_t matrices =
      std::min({capacity_for(like) / (width * stride), kJacobiColumns / width, group,
                ceil_div(count, like.device().multiprocessors)});
  return {to_int(matrices),
          to_int(group / matrices),
          to_int(std::max(rows, side)),
          to_int(side),
          to_int(width),
          to_int(stride)};
}

Work jacobi_work(const JacobiPacking& packing, std::int64_t count) {
  constexpr std::int64_t kUsualSweeps = 10;
  Work work(ceil_div(count, packing.matrices),
            kUsualSweeps * packing.matrices * packing.rows * packing.side * packing.side);
  work.is_even = false;
  return work;
}

}  // namespace gpula
