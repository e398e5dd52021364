#include "casters.hpp"
#include "gpula/iterative.hpp"
#include "gpula/sparse_structure.hpp"

namespace gpula::python {
namespace {

using IndexArray = py::array_t<std::int64_t, py::array::c_style>;

template <auto Make>
SparseMatrix from_indices(const Shape& shape, const IndexArray& first, const IndexArray& second,
                          const Array& values) {
  const HostIndices major{first.data(), first.size()};
  const HostIndices minor{second.data(), second.size()};
  const ReleasedGil unlocked;
  return Make(shape, major, minor, values);
}

/// As a bare function, pybind11 would call it with the GIL held.
struct Preconditioner {
  LinearMap map;
};

void bind_sparse_matrix(py::module_& module) {
  using Sparse = const SparseMatrix&;
  py::class_<SparseMatrix>(module, "SparseMatrix")
      .def_static("require_indexable", &require_indexable)
      .def_static("from_entries", &from_indices<SparseMatrix::from_entries>)
      .def_static("from_rows", &from_indices<SparseMatrix::from_rows>)
      .def_static("from_dense", &SparseMatrix::from_dense, WithoutGil())
      .def_property_readonly("shape", &SparseMatrix::shape)
      .def_property_readonly("starts", &SparseMatrix::starts)
      .def_property_readonly("columns", &SparseMatrix::columns)
      .def_property_readonly("values", &SparseMatrix::values)
      .def("with_values", &SparseMatrix::with_values, WithoutGil())
      .def("transposed", &SparseMatrix::transposed, WithoutGil())
      .def(
          "to_dense", [](Sparse a) { return to_dense(a); }, WithoutGil())
      .def(
          "to_device", [](Sparse a, const Device& device) { return to_device(a, device); },
          WithoutGil())
      .def(
          "diagonal", [](Sparse a, std::int64_t above) { return diagonal(a, above); }, WithoutGil())
      .def(
          "sum", [](Sparse a, int axis) { return sum(a, axis); }, WithoutGil())
      .def(
          "at_entries", [](Sparse a, const Array& dense) { return at_entries(dense, a); },
          WithoutGil())
      .def(
          "combine",
          [](Sparse a, std::string_view operation, Sparse b) { return combine(operation, a, b); },
          WithoutGil())
      .def(
          "times_sparse", [](Sparse a, Sparse b) { return matmul(a, b); }, WithoutGil())
      .def(
          "times_dense", [](Sparse a, const Array& b) { return matmul(a, b); }, WithoutGil())
      .def(
          "dense_times", [](Sparse b, const Array& a) { return matmul(a, b); }, WithoutGil());
}

void bind_sparse_structure(py::module_& module) {
  using Sparse = const SparseMatrix&;
  module.def("rows_of_entries", &rows_of_entries, WithoutGil());
  module.def("sparse_filtered", &filtered, WithoutGil());
  module.def("sparse_band", &band, WithoutGil());
  module.def("sparse_slice_rows", &slice_rows, WithoutGil());
  module.def("sparse_take", &take_along, WithoutGil());
  module.def("sparse_elements", &elements_at, WithoutGil());
  module.def("sparse_with_elements", &with_elements, WithoutGil());
  module.def("sparse_with_block", &with_block, WithoutGil());
  module.def("sparse_from_diagonals", &from_diagonals, WithoutGil());
  module.def("sparse_block_diagonal", &block_diagonal, WithoutGil());
  module.def(
      "sparse_concatenate",
      [](const std::vector<SparseMatrix>& parts, int axis) { return concatenate(parts, axis); },
      WithoutGil());
  module.def(
      "sparse_kronecker", [](Sparse a, Sparse b) { return kronecker(a, b); }, WithoutGil());
  module.def(
      "sparse_reshape",
      [](Sparse a, const Shape& shape, Order order) { return reshape(a, shape, order); },
      WithoutGil());
  module.def(
      "sparse_extremes",
      [](Sparse a, int axis, bool largest) {
        const Extremes found = extremes(a, axis, largest);
        return std::tuple(found.values, found.positions);
      },
      WithoutGil());
  module.def(
      "sparse_norm", [](Sparse a, std::string_view name) { return matrix_norm(a, name); },
      WithoutGil());
}

void bind_direct_methods(py::module_& module) {
  using Parts = std::tuple<SparseMatrix, std::optional<SparseMatrix>, Array, Array>;
  module.def(
      "lend_sparse_solver",
      [](const std::function<bool()>& is_present,
         const std::function<std::optional<Parts>(const SparseMatrix&, bool)>& factor) {
        lend_sparse_solver({is_present, [factor](const SparseMatrix& a, FactorForm form) {
                              std::optional<LentFactors> result;
                              if (const auto parts = factor(a, form == FactorForm::cholesky)) {
                                const auto& [lower, upper, rows, columns] = *parts;
                                result = {lower, upper, rows, columns};
                              }
                              return result;
                            }});
      });
  py::class_<SparseFactors>(module, "SparseFactors")
      .def(py::init([](const std::string& operation, const SparseMatrix& a) {
        const ReleasedGil unlocked;
        return SparseFactors(operation, a, FactorForm::lu);
      }))
      .def("solve", &SparseFactors::solve, WithoutGil())
      .def(
          "parts",
          [](const SparseFactors& factors) {
            const LentFactors parts = factors.parts();
            return Parts(parts.lower, parts.upper, parts.rows, parts.columns);
          },
          WithoutGil());
  module.def(
      "solve_sparse", [](const SparseMatrix& a, const Array& b) { return solve(a, b); },
      WithoutGil());
  module.def(
      "solve_sparse_triangular",
      [](const SparseMatrix& a, const Array& b, Triangle triangle, bool unit_diagonal) {
        return solve_triangular(a, b, triangle, unit_diagonal);
      },
      WithoutGil());
}

void bind_iterative_methods(py::module_& module) {
  using Operator = const LinearOperator&;
  py::class_<LinearOperator>(module, "LinearOperator")
      .def(py::init<const SparseMatrix&>())
      .def(py::init<Shape, DType, const Device&, LinearMap, LinearMap>());
  py::class_<Preconditioner>(module, "Preconditioner")
      .def(py::init([](Operator a, std::string_view name) {
        const ReleasedGil unlocked;
        return Preconditioner{preconditioner(a, name)};
      }))
      .def(
          "__call__",
          [](const Preconditioner& self, const Array& x) {
            return self.map ? self.map(x) : copy(x);
          },
          WithoutGil());
  py::class_<KrylovOptions>(module, "KrylovOptions")
      .def(py::init())
      .def_readwrite("method", &KrylovOptions::method)
      .def_readwrite("relative_tolerance", &KrylovOptions::relative_tolerance)
      .def_readwrite("absolute_tolerance", &KrylovOptions::absolute_tolerance)
      .def_readwrite("most_iterations", &KrylovOptions::most_iterations)
      .def_readwrite("restart", &KrylovOptions::restart)
      .def_readwrite("guess", &KrylovOptions::guess)
      .def_readwrite("precondition", &KrylovOptions::precondition)
      .def_readwrite("on_iterate", &KrylovOptions::on_iterate)
      .def_readwrite("on_estimate", &KrylovOptions::on_estimate);
  module.def(
      "solve_iteratively",
      [](Operator a, const Array& b, const KrylovOptions& options, std::string_view name) {
        const Solution found = solve_by_named_method(a, b, options, name);
        return std::tuple(found.x, found.converged, found.iterations, found.residual);
      },
      WithoutGil());
  module.def(
      "lsqr",
      [](Operator a, const Array& b, double damping, double matrix_tolerance, double side_tolerance,
         double most_condition, std::optional<std::int64_t> most, const std::optional<Array>& guess,
         bool wants_variances) {
        const LsqrSolution found =
            solve_least_squares(a, b,
                                {damping, matrix_tolerance, side_tolerance, most_condition, most,
                                 guess, wants_variances});
        return std::tuple(found.x, found.reason, found.iterations, found.residual,
                          found.damped_residual, found.matrix_norm, found.condition, found.gradient,
                          found.distance, found.variances);
      },
      WithoutGil());
}

void bind_sparse_spectra(py::module_& module) {
  using Operator = const LinearOperator&;
  using Vector = const std::optional<Array>&;
  module.def(
      "leading_eigensystem",
      [](Operator a, std::int64_t count, std::string_view which, double tolerance,
         std::int64_t most, Vector start, std::optional<double> shift,
         const std::optional<LinearOperator>& inverse, const std::optional<SparseMatrix>& mass) {
        const Eigensystem found = leading_eigensystem(
            a, count, wanted_named(which), {tolerance, most, start, shift, inverse, mass});
        return std::tuple(found.values, found.vectors);
      },
      WithoutGil());
  module.def(
      "leading_svd",
      [](Operator a, std::int64_t count, std::string_view which, double tolerance,
         std::int64_t most, Vector start) {
        const Svd found = leading_svd(a, count, {tolerance, most, start}, wanted_named(which));
        return std::tuple(found.u, found.values, found.v);
      },
      WithoutGil());
  module.def(
      "lobpcg",
      [](Operator a, const Array& start, bool largest, std::optional<double> tolerance,
         std::int64_t most, const std::optional<LinearOperator>& mass,
         const LinearMap& precondition, Vector constraints) {
        const LobpcgSolution found =
            lobpcg(a, start, {largest, tolerance, most, mass, precondition, constraints});
        return std::tuple(found.pairs.values, found.pairs.vectors, found.converged, found.values,
                          found.residuals);
      },
      WithoutGil());
  module.def(
      "principal_components",
      [](const SparseMatrix& a, std::int64_t count, bool centre, bool scale, double tolerance,
         std::int64_t most) {
        const PrincipalComponents found =
            principal_components(a, count, centre, scale, {tolerance, most});
        return std::tuple(found.deviations, found.rotation, found.scores, found.centres,
                          found.scales, found.total_variance);
      },
      WithoutGil());
}

}  // namespace

void bind_sparse(py::module_& module) {
  bind_sparse_matrix(module);
  bind_sparse_structure(module);
  bind_direct_methods(module);
  bind_iterative_methods(module);
  bind_sparse_spectra(module);
}

}  // namespace gpula::python
