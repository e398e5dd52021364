#include "sparse/preconditioners.hpp"

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/blocks.hpp"

namespace gpula {

HostRows host_rows(const SparseMatrix& a) {
  return {fetch<unsigned>(a.starts(), DType::int32), fetch<unsigned>(a.columns(), DType::int32),
          fetch(a.values())};
}

Array inverse_diagonal(std::string_view name, const SparseMatrix& a) {
  Array inverse = divided(1.0, expand_axis(diagonal(a), 1));
  if (!is_all_finite(inverse)) {
    throw LinAlgError(text("the preconditioner '", name,
                           "' divides by the diagonal, which holds a ",
                           "zero. Use 'ilut' or 'none'."));
  }
  readable(inverse);
  return inverse;
}

LinearMap preconditioner(const LinearOperator& a, std::string_view name) {
  const bool factors = name == "ilu0" || name == "ilut" || name == "ichol0";
  if (!factors && name != "jacobi" && name != "amg" && name != "none") {
    throw ValueError(text("there is no preconditioner '", name,
                          "'. Choose 'none', 'jacobi', 'ilu0', 'ilut', 'ichol0' or 'amg'."));
  }
  if (name == "none" || a.shape[0] == 0) return {};
  if (!a.matrix) {
    throw TypeError(text("the preconditioner '", name, "' is made from a matrix's entries, which ",
                         "an operator does not have. Give a function as the preconditioner."));
  }
  const SparseMatrix matrix = checked_square(name, *a.matrix);
  if (name != "jacobi" && holds_complex(matrix.values())) {
    throw TypeError(text("the preconditioner '", name, "' takes no complex matrix. Use 'jacobi', ",
                         "or make one from a real matrix that is near it."));
  }
  LinearMap map = [&]() -> LinearMap {
    if (factors) return incomplete_factorisation(name, matrix);
    if (name == "amg") return multigrid(matrix);
    return [inverse = inverse_diagonal(name, matrix)](const Array& x) { return times(inverse, x); };
  }();
  return [map = std::move(map), shape = a.shape,
          like = full({}, 0, matrix.dtype(), matrix.device())](const Array& x) {
    require_same_device("preconditioner", like, x);
    if (x.rank() < 1 || x.rank() > 2 || x.extent(0) != shape[0]) {
      throw ValueError(text("a preconditioner of ", describe(shape), " takes a vector of ",
                            shape[0], ", not ", describe(x.shape())));
    }
    return shaped_like(x, map_in_dtype(map, like.dtype(), as_columns(x)));
  };
}

}  // namespace gpula
