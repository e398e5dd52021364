#include "casters.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/norms.hpp"
#include "gpula/statistics.hpp"
#include "gpula/streamed.hpp"

namespace gpula::python {
namespace {

std::tuple<Array, Array, Array> svd_parts(const Svd& found) {
  return {found.u, found.values, found.v};
}

void bind_solvers(py::module_& module) {
  py::enum_<Triangle>(module, "Triangle")
      .value("lower", Triangle::lower)
      .value("upper", Triangle::upper);
  module.def("solve_triangular", &solve_triangular, WithoutGil());
  module.def("cholesky", &cholesky, WithoutGil());
  module.def("cholesky_solve", &cholesky_solve, WithoutGil());
  module.def(
      "solve", [](const Array& a, const Array& b) { return solve(a, b, 0, NonFinite::propagate); },
      WithoutGil());
  module.def(
      "inverse", [](const Array& a) { return inverse(a, 0, NonFinite::propagate); }, WithoutGil());
  module.def(
      "determinant",
      [](const Array& a) {
        const Determinant found = determinant(a);
        return std::tuple(found.sign, found.log_modulus, found.value);
      },
      WithoutGil());
  module.def(
      "least_squares",
      [](const Array& a, const Array& b, double cutoff) {
        const LeastSquares fit = least_squares(a, b, cutoff);
        return std::tuple(fit.solution, fit.squared_residuals, fit.rank, fit.singular_values);
      },
      WithoutGil());
  module.def("exponential", &exponential, WithoutGil());
}

void bind_kept_factors(py::module_& module) {
  py::enum_<Transposition>(module, "Transposition")
      .value("none", Transposition::none)
      .value("transposed", Transposition::transposed)
      .value("adjoint", Transposition::adjoint);
  module.def(
      "lu_factor",
      [](const Array& a) {
        const Lu found = lu_factor(a);
        return std::tuple(found.factors, found.pivots, found.rows);
      },
      WithoutGil());
  module.def("lu_solve", &lu_solve, WithoutGil());
  module.def("first_zero_pivot", &first_zero_pivot, WithoutGil());
  module.def(
      "explicit_lu",
      [](const Array& factors) {
        const ExplicitLu found = explicit_lu(factors);
        return std::tuple(found.l, found.u);
      },
      WithoutGil());
  module.def("permutation_matrix", &permutation_matrix, WithoutGil());
  module.def(
      "pivoted_cholesky",
      [](const Array& a, Triangle triangle, double tolerance) {
        const PivotedCholesky found = pivoted_cholesky(a, triangle, tolerance);
        return std::tuple(found.factor, found.pivots, found.rank);
      },
      WithoutGil());
}

void bind_decompositions(py::module_& module) {
  module.def(
      "qr",
      [](const Array& a, bool complete) {
        const ExplicitQr found = explicit_qr(a, complete);
        return std::tuple(found.q, found.r);
      },
      WithoutGil());
  module.def(
      "triangular_factor",
      [](const Array& a) { return triangular_factor(a, NonFinite::propagate); }, WithoutGil());
  module.def(
      "symmetric_eigensystem",
      [](const Array& a, Triangle triangle) {
        const Eigensystem found = symmetric_eigensystem(a, triangle);
        return std::tuple(found.values, found.vectors);
      },
      WithoutGil());
  module.def("symmetric_eigenvalues", &symmetric_eigenvalues, WithoutGil());
  module.def(
      "generalised_eigensystem",
      [](const Array& a, const Array& b, Triangle triangle, int pencil) {
        const Eigensystem found = generalised_eigensystem(a, b, triangle, Pencil(pencil));
        return std::tuple(found.values, found.vectors);
      },
      WithoutGil());
  module.def(
      "generalised_eigenvalues",
      [](const Array& a, const Array& b, Triangle triangle, int pencil) {
        return generalised_eigenvalues(a, b, triangle, Pencil(pencil));
      },
      WithoutGil());
  module.def(
      "svd", [](const Array& a, bool complete) { return svd_parts(svd(a, complete)); },
      WithoutGil());
  module.def("singular_values", &singular_values, WithoutGil());
  module.def(
      "truncated_svd",
      [](const Array& a, std::int64_t rank, std::int64_t oversamples, int iterations,
         std::uint64_t seed) {
        return svd_parts(truncated_svd(a, rank, oversamples, iterations, seed));
      },
      WithoutGil());
}

void bind_norms(py::module_& module) {
  module.def("vector_norm", &vector_norm, WithoutGil());
  module.def(
      "matrix_norm", [](const Array& a, std::string_view name) { return matrix_norm(a, name); },
      WithoutGil());
}

void bind_statistics(py::module_& module) {
  module.def(
      "covariance",
      [](const Array& x, bool correlation, bool ranks, double correction) {
        return covariance(x, std::nullopt,
                          {correlation, ranks, MissingRows::propagate, correction});
      },
      WithoutGil());
  module.def(
      "distances",
      [](const Array& x, const Array& y, const std::string& metric, double power) {
        return distances(x, y, metric_named(metric), power);
      },
      WithoutGil());
}

void bind_streamed(py::module_& module) {
  py::class_<HostMatrix>(module, "HostMatrix")
      .def(py::init([](const py::array& host, DType dtype, bool byte_swapped) {
             return HostMatrix{memory_reader(host.data()),
                               dtype,
                               host.shape(0),
                               host.shape(1),
                               host.strides(0),
                               host.strides(1),
                               byte_swapped};
           }),
           py::keep_alive<1, 2>());
  module.def(
      "streamed_crossprod",
      [](const HostMatrix& x, const std::optional<HostMatrix>& y, const Device& device) {
        return streamed_crossprod(x, y, device);
      },
      WithoutGil());
  module.def(
      "streamed_covariance",
      [](const HostMatrix& x, double correction, const Device& device) {
        return streamed_covariance(x, correction, device);
      },
      WithoutGil());
  module.def("streamed_triangular_factor", &streamed_triangular_factor, WithoutGil());
}

}  // namespace

void bind_linalg(py::module_& module) {
  bind_solvers(module);
  bind_kept_factors(module);
  bind_decompositions(module);
  bind_norms(module);
  bind_statistics(module);
  bind_streamed(module);
  bind_lent_lapack(module);
}

}  // namespace gpula::python
