#include "casters.hpp"
#include "gpula/histograms.hpp"
#include "gpula/order_statistics.hpp"
#include "gpula/quantiles.hpp"
#include "gpula/sorting.hpp"

namespace gpula::python {

using namespace py::literals;

void bind_sorting(py::module_& module) {
  module.def("sort", &sort, "array"_a, "axis"_a, "descending"_a, "dialect"_a = Dialect::numpy,
             WithoutGil());
  module.def("argsort", &argsort, "array"_a, "axis"_a, "descending"_a, "dialect"_a = Dialect::numpy,
             WithoutGil());
  module.def("quantiles", &quantiles, WithoutGil());
  module.def("search_sorted", &search_sorted, WithoutGil());
  module.def("lexsort", &lexsort, WithoutGil());
  module.def(
      "unique",
      [](const Array& array, bool positions, bool inverse, bool counts, bool equal_nan,
         std::optional<int> axis) {
        return unique_parts(array, {positions, inverse, counts, equal_nan, axis});
      },
      WithoutGil());
  module.def(
      "top_k",
      [](const Array& array, std::int64_t count, int axis, bool largest) {
        const Top top = top_k(array, count, axis, largest);
        return std::vector{top.values, top.positions};
      },
      WithoutGil());
  module.def("partition", &partition, WithoutGil());
  module.def("argpartition", &argpartition, WithoutGil());
}

void bind_histograms(py::module_& module) {
  module.def("count_by_group", &count_by_group, WithoutGil());
  module.def("sum_by_group", &sum_by_group, "matrix"_a, "groups"_a, "count"_a,
             "dialect"_a = Dialect::numpy, WithoutGil());
  module.def(
      "histogram",
      [](const Array& values, const Array& edges) { return histogram(values, {edges}); },
      WithoutGil());
  module.def(
      "bin_numbers",
      [](const Array& values, const Array& edges) { return bin_numbers(values, {edges}); },
      WithoutGil());
  module.def(
      "scatter_reduce",
      [](Reduction reduction, const Array& target, int axis, const std::vector<Array>& indices,
         const Operand& value, bool in_bounds) {
        scatter_reduce(reduction, target, axis, indices, value,
                       in_bounds ? OutOfRange::impossible : OutOfRange::raise);
      },
      "reduction"_a, "target"_a, "axis"_a, "indices"_a, "value"_a, "in_bounds"_a = false,
      WithoutGil());
}

}  // namespace gpula::python
