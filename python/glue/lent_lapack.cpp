// Lends NumPy's LAPACK to the core, through gpula/linalg/_lent_lapack.py.

#include "gpula/lent_lapack.hpp"

#include "casters.hpp"

namespace gpula::python {
namespace {

py::handle run_in_numpy;

py::array numpy_view(const HostStack& stack) {
  const std::int64_t size = item_size(stack.dtype);
  const bool by_rows = stack.order == Order::row_major;
  const Strides strides{size * stack.shape[1] * stack.shape[2],
                        size * (by_rows ? stack.shape[2] : 1),
                        size * (by_rows ? 1 : stack.shape[1])};
  const py::capsule owner(new HostStack(stack),
                          [](void* held) { delete static_cast<HostStack*>(held); });
  return {py::dtype(to_python(stack.dtype)), stack.shape, strides, stack.data.get(), owner};
}

HostStack host_stack(const py::array& given) {
  const bool by_columns = given.strides(1) < given.strides(2);
  py::array dense =
      py::array::ensure(by_columns ? given.attr("mT") : py::object(given), py::array::c_style);
  if (!dense) throw std::bad_alloc();
  const void* first = dense.data();
  const auto release = [held = dense.release()](const void* /*data*/) {
    const HeldGil gil;
    held.dec_ref();
  };
  return {std::shared_ptr<const void>(first, release), dtype_from(given.dtype()),
          Shape(given.shape(), given.shape() + 3),
          by_columns ? Order::column_major : Order::row_major};
}

std::vector<HostStack> run_routine(std::string_view routine, const std::vector<HostStack>& operands,
                                   double option) {
  const HeldGil gil;
  py::list views;
  for (const HostStack& operand : operands) views.append(numpy_view(operand));
  std::vector<HostStack> results;
  for (const py::handle part : call_python(run_in_numpy, py::make_tuple(routine, views, option))) {
    results.push_back(host_stack(py::reinterpret_borrow<py::array>(part)));
  }
  return results;
}

}  // namespace

void bind_lent_lapack(py::module_& module) {
  module.def("lend_lapack", [](py::function run) {
    run_in_numpy = run.release();
    lend_lapack({run_routine});
  });
}

}  // namespace gpula::python
