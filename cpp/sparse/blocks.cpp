#include "sparse/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// A user's function may write to its argument, keep its result, or return anything.
LinearMap guarded_map(LinearMap map, std::int64_t rows) {
  return [map = std::move(map), rows](const Array& x) {
    if (!map) {
      throw TypeError(text("this method also needs products with the operator's transpose. Give ",
                           in_host_language("'Atrans'.", "it an rmatvec.")));
    }
    const Array given = as_columns(x);
    const Array result = as_columns(map(copy(given)));
    require_same_device("operator", x, result);
    if (result.shape() != Shape{rows, given.extent(1)}) {
      throw ValueError(text("the operator turned ", describe(given.shape()), " into ",
                            describe(result.shape()), ", but it has ", rows, " rows"));
    }
    if (holds_complex(result) && !holds_complex(x)) {
      throw TypeError("the operator gave complex numbers, though its type is real");
    }
    return shaped_like(x, astype(result, x.dtype()));
  };
}

Array finite_floating_values(std::string_view operation, const char* name, const Array& values) {
  if (!is_all_finite(values)) {
    throw LinAlgError(
        text(operation, ": ", name, " holds values that are not finite. Replace them."));
  }
  return ensure_dtype(values, factor_dtype(values));
}

}  // namespace

LinearOperator::LinearOperator(const SparseMatrix& a)
    : shape(a.shape()),
      dtype(a.dtype()),
      device(&a.device()),
      apply([a](const Array& x) { return matmul(a, x); }),
      adjoint(
          [a](const Array& x) { return conjugate_of(matmul(a.transposed(), conjugate_of(x))); }),
      matrix(a) {}

LinearOperator::LinearOperator(Shape shape, DType dtype, const Device& device, LinearMap apply,
                               LinearMap adjoint)
    : shape(std::move(shape)), dtype(dtype), device(&device) {
  require_indexable(this->shape, 0);
  this->apply = guarded_map(std::move(apply), this->shape[0]);
  this->adjoint = guarded_map(std::move(adjoint), this->shape[1]);
}

std::vector<Number> fetch_numbers(const Array& array) {
  if (holds_complex(array)) return fetch<Number>(array, DType::complex128);
  const std::vector<double> reals = fetch(array);
  return {reals.begin(), reals.end()};
}

Array send_numbers(const std::vector<Number>& numbers, const Shape& shape, const Array& like) {
  if (holds_complex(like)) {
    return upload(numbers.data(), shape, DType::complex128, Order::row_major, like.device(),
                  like.dtype());
  }
  std::vector<double> reals(numbers.size());
  for (std::size_t at = 0; at < reals.size(); ++at) reals[at] = numbers[at].real();
  return send(reals, shape, like);
}

Scalar scalar_like(Number number, const Array& like) {
  return holds_complex(like) ? Scalar::complex(number.real(), number.imag()) : number.real();
}

Array checked_sides(std::string_view operation, const SparseMatrix& a, const Array& b) {
  require_same_device(operation, a.values(), b);
  require_conformable(a.shape(), b.shape());
  return as_columns(finite_floating_values(operation, "b", b));
}

Array checked_vector(std::string_view operation, const char* name, const Array& vector,
                     std::int64_t length, const Device& device) {
  require_same_device(operation, iota(0, device), vector);
  if (vector.shape() != Shape{length} && vector.shape() != Shape{length, 1}) {
    throw ValueError(text(operation, ": ", name, " must be a vector of ", length,
                          " to suit the matrix, not ", describe(vector.shape())));
  }
  return reshape(finite_floating_values(operation, name, vector), {length});
}

Array reduce_columns(Reduction reduction, const Array& block) {
  ReduceOptions options;
  options.axes = Axes{0};
  return reduce(reduction, block, options);
}

Array column_lengths(const Array& block) {
  return euclidean_norm(holds_complex(block) ? absolute(block) : block, 0);
}

double length_of(const Array& vector) { return item(column_lengths(vector)).real(); }

Array column_products(const Array& a, const Array& b) {
  const Array terms = times(conjugate_of(a), b);
  return reduce_columns(Reduction::sum,
                        holds_complex(terms) ? elementwise("real", {terms}) : terms);
}

Array overlaps(const Array& a, const Array& b) {
  if (!holds_complex(a)) return crossprod(a, b);
  return conjugate_of(crossprod(a, conjugate_of(b)));
}

Array projected_off(const Array& basis, const Array& block) {
  return basis.extent(1) == 0 ? block : minus(block, matmul(basis, overlaps(basis, block)));
}

Array orthonormalised(const Array& block) {
  const Array directions = divided(block, column_lengths(block));
  return matmul(directions, inverse(cholesky(overlaps(directions, directions), Triangle::upper)));
}

Array chosen_columns(const Array& block, const std::vector<std::int64_t>& places) {
  const Array sent = send(places, {static_cast<std::int64_t>(places.size())}, block);
  return gather(block, block.rank() - 1, {sent}, OutOfRange::missing);
}

std::vector<std::int64_t> ranked(const std::vector<double>& values, Wanted wanted) {
  const auto merit = [&](std::int64_t i) {
    const bool by_size =
        wanted == Wanted::largest_magnitude || wanted == Wanted::smallest_magnitude;
    const double value = by_size ? std::abs(values[i]) : values[i];
    return wanted == Wanted::smallest || wanted == Wanted::smallest_magnitude ? -value : value;
  };
  std::vector<std::int64_t> order(values.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::int64_t a, std::int64_t b) { return merit(a) > merit(b); });
  return order;
}

Array map_in_dtype(const LinearMap& map, DType dtype, const Array& block) {
  if (!holds_complex(block) || kind_of(dtype) == Kind::complex) {
    return map(ensure_dtype(block, dtype));
  }
  Array result = empty(block.shape(), promote(dtype, DType::complex64), block.device());
  for (const int part : {0, 1}) {
    assign(complex_part(result, part), map(astype(complex_part(block, part), dtype)));
  }
  return result;
}

LinearOperator prepared(std::string_view operation, const LinearOperator& a, DType dtype) {
  DType wanted = default_dtype(is_floating(a.dtype) ? a.dtype : DType::float64, *a.device);
  if (is_floating(dtype)) wanted = promote(wanted, dtype);
  if (a.matrix) return in_dtype(finite_floating(operation, *a.matrix), wanted);
  LinearOperator result = a;
  result.dtype = wanted;
  return result;
}

bool is_hermitian(const LinearOperator& a) {
  if (a.matrix) return is_symmetric(*a.matrix);
  const Array probes =
      ensure_dtype(Generator(1).normal({a.shape[0], 2}, real_part_of(a.dtype), *a.device), a.dtype);
  const Array images = a.apply(probes);
  require_finite("operator", images);
  const std::vector<Number> products = fetch_numbers(overlaps(probes, images));
  return std::abs(products[1] - std::conj(products[2])) <=
         std::cbrt(machine_epsilon(a.dtype)) * 10 * largest_magnitude(column_lengths(images));
}

void require_hermitian(std::string_view operation, const LinearOperator& a) {
  require_square_shape(operation, a.shape);
  if (is_hermitian(a)) return;
  throw ValueError(text(operation, ": the matrix is not ",
                        kind_of(a.dtype) == Kind::complex ? "Hermitian" : "symmetric",
                        ". For its singular values, use ",
                        in_host_language("gpuSvds().", "svds.")));
}

double tightest_tolerance(DType dtype) {
  return std::max(std::pow(machine_epsilon(dtype), 0.75), 200 * machine_epsilon(dtype));
}

double typical_magnitude(const Array& values) {
  const Array sizes = absolute(values);
  const Array logarithms =
      elementwise("where", {elementwise("greater", {sizes, 0}), elementwise("log2", {sizes}), NAN});
  ReduceOptions options;
  options.skip_missing = true;
  const double mean = item(reduce(Reduction::mean, logarithms, options)).real();
  return std::isnan(mean) ? 0 : std::exp2(mean);
}

}  // namespace gpula
