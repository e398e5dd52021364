#include "casters.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/statistics.hpp"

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
      "solve", [](const Array& a, const Array& b) { return solve(a, b); }, WithoutGil());
  module.def(
      "inverse", [](const Array& a) { return inverse(a); }, WithoutGil());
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
}

void bind_decompositions(py::module_& module) {
  module.def(
      "qr",
      [](const Array& a) {
        const Qr found = qr(a);
        return std::tuple(found.reflectors, found.r);
      },
      WithoutGil());
  module.def("triangular_factor", &triangular_factor, WithoutGil());
  module.def("form_q", &form_q, WithoutGil());
  module.def(
      "symmetric_eigensystem",
      [](const Array& a, Triangle triangle) {
        const Eigensystem found = symmetric_eigensystem(a, triangle);
        return std::tuple(found.values, found.vectors);
      },
      WithoutGil());
  module.def("symmetric_eigenvalues", &symmetric_eigenvalues, WithoutGil());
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

}  // namespace

void bind_linalg(py::module_& module) {
  bind_solvers(module);
  bind_decompositions(module);
  bind_statistics(module);
}

}  // namespace gpula::python
