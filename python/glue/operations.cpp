#include "casters.hpp"
#include "gpula/indexing.hpp"
#include "gpula/linalg.hpp"
#include "gpula/overflow.hpp"
#include "gpula/random.hpp"
#include "gpula/scans.hpp"
#include "gpula/user_kernel.hpp"

namespace gpula::python {
namespace {

using namespace py::literals;
using Arrays = std::vector<Array>;
using Operands = std::vector<Operand>;

py::arg_v dialect() { return "dialect"_a = Dialect::numpy; }

// The first operand takes the result, as in `a += b`. One kernel does both steps.
void update(const std::string& name, const Array& target, const Operand& other) {
  Array result = elementwise(name, {target, other});
  const bool unsigned_from_signed = kind_of(target.dtype()) == Kind::unsigned_integer &&
                                    kind_of(result.dtype()) == Kind::signed_integer;
  const bool both_integers = is_integer(target.dtype()) && is_integer(result.dtype());
  if (unsigned_from_signed ||
      (!both_integers && kind_of(result.dtype()) > kind_of(target.dtype()))) {
    throw TypeError(name + " in place: a result of type " + name_of(result.dtype()) +
                    " cannot be stored in an array of type " + name_of(target.dtype()) +
                    ". Assign the result to a name instead, or convert the array first.");
  }
  if (result.shape() != target.shape()) {
    throw ValueError(name + " in place: a result of shape " + describe(result.shape()) +
                     " cannot be stored in an array of shape " + describe(target.shape()));
  }
  assign(target, std::move(result));
}

void bind_elementwise(py::module_& module) {
  module.def(
      "elementwise",
      [](const std::string& name, Operands operands) {
        return elementwise(name, std::move(operands));
      },
      WithoutGil());
  // Operators skip the conversion of a sequence.
  module.def(
      "binary",
      [](const std::string& name, Operand left, Operand right) {
        Operands operands;
        operands.reserve(2);
        operands.push_back(std::move(left));
        operands.push_back(std::move(right));
        return elementwise(name, std::move(operands));
      },
      WithoutGil());
  module.def("update", &update, WithoutGil());
  module.def("astype", giving_writable(&astype), WithoutGil());
  module.def("copy", giving_writable(&copy), WithoutGil());
  module.def(
      "scalar_of", [](const Array& element) { return copy(element); }, WithoutGil());
  module.def("assign", &assign, WithoutGil());
  module.def("assign_from_list", [](const Array& target, const py::list& holder) {
    Array value = array_or_upload(holder.attr("pop")());
    const ReleasedGil released;
    assign(target, std::move(value));
  });
}

void bind_reductions(py::module_& module) {
  py::enum_<Reduction>(module, "Reduction")
      .value("sum", Reduction::sum)
      .value("mean", Reduction::mean)
      .value("prod", Reduction::prod)
      .value("min", Reduction::min)
      .value("max", Reduction::max)
      .value("argmin", Reduction::argmin)
      .value("argmax", Reduction::argmax)
      .value("any", Reduction::any)
      .value("all", Reduction::all);
  py::class_<ReduceOptions>(module, "ReduceOptions")
      .def(py::init<std::optional<Axes>, bool, bool, std::optional<DType>>());
  module.def("reduce", &reduce, WithoutGil());
  module.def("safe_scales", &safe_scales, WithoutGil());
  module.def("variance", &variance, WithoutGil());
  module.def("scan", &scan, "reduction"_a, "array"_a, "axis"_a, "dtype"_a, dialect(), WithoutGil());
}

void bind_indexing(py::module_& module) {
  module.def(
      "gather",
      [](const Array& array, int axis, const Arrays& indices, bool in_bounds) {
        return gather(array, axis, indices, in_bounds ? OutOfRange::impossible : OutOfRange::raise);
      },
      WithoutGil());
  module.def(
      "scatter",
      [](const Array& target, int axis, const Arrays& indices, const Operand& value,
         bool in_bounds) {
        scatter(target, axis, indices, value,
                in_bounds ? OutOfRange::impossible : OutOfRange::raise);
      },
      WithoutGil());
  module.def("take_along_axis", &take_along_axis, WithoutGil());
  module.def("nonzero", &nonzero, WithoutGil());
  module.def("masked_select", &masked_select, WithoutGil());
  module.def("masked_assign", &masked_assign, WithoutGil());
  module.def("repeat", &repeat, WithoutGil());
}

void bind_generator(py::module_& module) {
  py::class_<Generator>(module, "Generator")
      .def(py::init<std::uint64_t, std::uint64_t>())
      .def_property_readonly("seed", &Generator::seed)
      .def_property_readonly("position", &Generator::position)
      .def(
          "sample",
          [](Generator& generator, std::string_view distribution, const Operands& parameters,
             const Shape& shape, DType dtype, const Device& device) {
            return generator.sample(distribution, parameters, shape, dtype, device);
          },
          WithoutGil());
}

}  // namespace

void bind_operations(py::module_& module) {
  bind_elementwise(module);
  bind_reductions(module);
  bind_indexing(module);
  bind_generator(module);
  module.def("matmul", &matmul, "a"_a, "b"_a, dialect(), WithoutGil());
  module.def("outer", &outer, "a"_a, "b"_a, dialect(), WithoutGil());
  py::class_<UserKernel>(module, "UserKernel")
      .def(py::init<std::string, std::string, std::string>())
      .def_property_readonly("name", &UserKernel::name)
      .def("build", &UserKernel::build, WithoutGil())
      .def("run", &UserKernel::run, WithoutGil());
}

}  // namespace gpula::python
