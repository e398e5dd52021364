#include "casters.hpp"
#include "gpula/iterative.hpp"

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

void bind_iterative_methods(py::module_& module) {
  py::class_<Preconditioner>(module, "Preconditioner")
      .def(py::init([](const SparseMatrix& a, std::string_view name) {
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
      [](const SparseMatrix& a, const Array& b, const KrylovOptions& options,
         std::string_view name) {
        const Solution found = solve_by_named_method(a, b, options, name);
        return std::tuple(found.x, found.converged, found.iterations, found.residual);
      },
      WithoutGil());
  module.def(
      "solve_sparse", [](const SparseMatrix& a, const Array& b) { return solve(a, b); },
      WithoutGil());
  module.def(
      "leading_eigensystem",
      [](const SparseMatrix& a, std::int64_t count, std::string_view which, double tolerance,
         std::int64_t most) {
        const auto found = leading_eigensystem(a, count, wanted_named(which), {tolerance, most});
        return std::tuple(found.values, found.vectors);
      },
      WithoutGil());
  module.def(
      "leading_svd",
      [](const SparseMatrix& a, std::int64_t count, double tolerance, std::int64_t most) {
        const Svd found = leading_svd(a, count, {tolerance, most});
        return std::tuple(found.u, found.values, found.v);
      },
      WithoutGil());
}

}  // namespace

void bind_sparse(py::module_& module) {
  bind_sparse_matrix(module);
  bind_iterative_methods(module);
}

}  // namespace gpula::python
