#include "factor/host_lapack.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "array/access.hpp"
#include "gpula/lent_lapack.hpp"
#include "gpula/views.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

LentLapack lent;

// A check of the kernels runs uncounted, and must reach them.
bool lapack_serves(const Array& a) {
  return lent.run && a.device().type == DeviceType::cpu && a.rank() >= 2 && a.size() > 0 &&
         std::min(a.extent(-2), a.extent(-1)) <= lent.longest_side && !Uncounted::is_on() &&
         os::environment("GPULA_HOST_LAPACK") != "0";
}

// Only an exponent of all ones carries into the sign. Unlike isfinite(), this is vectorised.
bool has_only_finite(const HostStack& stack) {
  const auto* bytes = static_cast<const char*>(stack.data.get());
  const std::int64_t size = element_count(stack.shape) * item_size(stack.dtype);
  std::uint64_t carries = 0;
  for (std::int64_t at = 0; at < size; at += 8) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes + at, 8);
    carries |= (bits & (0x7FFULL << 52)) + (1ULL << 52);
  }
  return carries >> 63 == 0;
}

// LAPACK's QR and LU lose digits among subnormal numbers, where the kernels scale their data.
bool has_tiny_matrix(const HostStack& stack) {
  constexpr double kTiny = 0x1p-900;
  const std::int64_t each = stack.shape[1] * stack.shape[2] * item_size(stack.dtype) / 8;
  const auto* first = static_cast<const double*>(stack.data.get());
  for (std::int64_t matrix = 0; matrix < stack.shape[0]; ++matrix, first += each) {
    if (std::all_of(first, first + each, [](double x) { return std::abs(x) < kTiny; }) &&
        std::any_of(first, first + each, [](double x) { return x != 0; })) {
      return true;
    }
  }
  return false;
}

HostStack on_host(const Array& stack) {
  const DType dtype = kind_of(stack.dtype()) == Kind::complex ? DType::complex128 : DType::float64;
  const std::shared_ptr<void> data(::operator new(stack.size() * item_size(dtype)),
                                   [](void* memory) { ::operator delete(memory); });
  const bool by_columns = std::abs(stack.stride(1)) < std::abs(stack.stride(2));
  download(by_columns ? matrix_transpose(stack) : stack, data.get(), Order::row_major, dtype);
  return {data, dtype, stack.shape(), by_columns ? Order::column_major : Order::row_major};
}

// The results of one call, which become arrays of the operand's precision and leading axes.
class Results {
 public:
  Results(std::string_view routine, const Array& a, double option = 0) : a_(a) {
    if (lapack_serves(a)) run(routine, {to_stack(routine, a)}, option);
  }
  Results(std::string_view routine, const System& system, double option) : a_(system.a) {
    if (lapack_serves(system.a) && system.b.size() > 0) run(routine, {system.a, system.b}, option);
  }

  bool exist() const { return !results_.empty(); }
  /// The kernels scale their data, and so may get past an overflow.
  bool are_finite() const {
    return exist() && std::all_of(results_.begin(), results_.end(), has_only_finite);
  }

  Array matrices(std::size_t place) const {
    const HostStack& found = results_.at(place);
    const bool by_columns = found.order == Order::column_major;
    Shape shape = leading_shape("", a_);
    shape.insert(shape.end(), {found.shape[by_columns ? 2 : 1], found.shape[by_columns ? 1 : 2]});
    const DType stored = found.dtype == DType::float64 ? real_part_of(dtype_) : dtype_;
    const Uncounted uncounted;
    Array array =
        upload(found.data.get(), shape, found.dtype, Order::row_major, a_.device(), stored);
    return by_columns ? matrix_transpose(array) : array;
  }
  Array vectors(std::size_t place) const { return select(matrices(place), -1, 0); }
  Array numbers(std::size_t place) const { return select(vectors(place), -1, 0); }
  std::vector<std::int64_t> integers(std::size_t place) const {
    const auto* first = static_cast<const double*>(results_.at(place).data.get());
    return {first, first + element_count(results_.at(place).shape)};
  }

 private:
  void run(std::string_view routine, const std::vector<Array>& stacks, double option) {
    dtype_ = stacks.front().dtype();
    std::vector<HostStack> operands;
    for (const Array& stack : stacks) {
      // The work that makes an operand is the user's, and so is counted.
      readable(stack);
      const Uncounted uncounted;
      operands.push_back(on_host(stack));
      if (!has_only_finite(operands.back()) || has_tiny_matrix(operands.back())) return;
    }
    results_ = lent.run(routine, operands, option);
  }

  const Array& a_;
  DType dtype_ = DType::float64;
  std::vector<HostStack> results_;
};

}  // namespace

void lend_lapack(const LentLapack& lapack) { lent = lapack; }

namespace host_lapack {

std::optional<Array> solve(const System& system, double tolerance) {
  const Results found("solve", system, tolerance);
  if (!found.are_finite()) return std::nullopt;
  return system.result(found.matrices(0));
}

std::optional<Array> inverse(const Array& a, double tolerance) {
  const Results found("inverse", a, tolerance);
  if (!found.are_finite()) return std::nullopt;
  return found.matrices(0);
}

std::optional<Determinant> determinant(const Array& a) {
  const Results found("determinant", a);
  if (!found.exist()) return std::nullopt;
  return Determinant{found.numbers(0), found.numbers(1), found.numbers(2)};
}

std::optional<Array> cholesky(const Array& a, Triangle triangle) {
  const auto as_lower = [&](const Array& matrices) {
    return triangle == Triangle::lower ? matrices : matrix_transpose(matrices);
  };
  const Array lower = as_lower(a);
  const Results found("cholesky", lower);
  if (!found.exist()) return std::nullopt;
  return as_lower(found.matrices(0));
}

std::optional<ExplicitQr> explicit_qr(const Array& a, bool complete) {
  const Results found("qr", a, complete);
  if (!found.are_finite()) return std::nullopt;
  return ExplicitQr{found.matrices(0), found.matrices(1)};
}

std::optional<Array> triangular_factor(const Array& a) {
  const Results found("triangular_factor", a);
  if (!found.are_finite()) return std::nullopt;
  return found.matrices(0);
}

std::optional<CompactQr> compact_qr(const Array& a, double tolerance) {
  const Results found("compact_qr", a, tolerance);
  if (!found.are_finite()) return std::nullopt;
  return CompactQr{found.matrices(0), found.vectors(1), found.integers(3), found.integers(2).at(0)};
}

std::optional<LeastSquares> least_squares(const System& system, double cutoff) {
  const Results found("least_squares", system, cutoff);
  if (!found.are_finite()) return std::nullopt;
  return LeastSquares{system.result(found.matrices(0)), select(found.vectors(3), 0, 0),
                      found.integers(2).at(0), select(found.vectors(1), 0, 0)};
}

std::optional<Eigensystem> symmetric_eigensystem(const Array& a, Triangle triangle) {
  const Results found("eigensystem", a, triangle == Triangle::upper);
  if (!found.are_finite()) return std::nullopt;
  return Eigensystem{found.vectors(0), found.matrices(1)};
}

std::optional<Array> symmetric_eigenvalues(const Array& a, Triangle triangle) {
  const Results found("eigenvalues", a, triangle == Triangle::upper);
  if (!found.are_finite()) return std::nullopt;
  return found.vectors(0);
}

std::optional<Svd> svd(const Array& a, bool complete) {
  const Results found("svd", a, complete);
  if (!found.are_finite()) return std::nullopt;
  return Svd{found.matrices(0), found.vectors(1), found.matrices(2)};
}

std::optional<Array> singular_values(const Array& a) {
  const Results found("singular_values", a);
  if (!found.are_finite()) return std::nullopt;
  return found.vectors(0);
}

}  // namespace host_lapack
}  // namespace gpula
