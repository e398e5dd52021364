// The core's computations under R's rules. Positions count from 1 and axes from 0.

#include <map>

#include "binding.h"
#include "gpula/indexing.hpp"
#include "gpula/linalg.hpp"
#include "gpula/overflow.hpp"
#include "gpula/quantiles.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/user_kernel.hpp"

namespace gpula::r {
namespace {

using Rcpp::_;

constexpr Dialect kR = Dialect::r;

Reduction reduction_named(const std::string& name) {
  static const std::map<std::string, Reduction> reductions{
      {"sum", Reduction::sum},       {"mean", Reduction::mean}, {"prod", Reduction::prod},
      {"min", Reduction::min},       {"max", Reduction::max},   {"argmin", Reduction::argmin},
      {"argmax", Reduction::argmax}, {"any", Reduction::any},   {"all", Reduction::all}};
  return reductions.at(name);
}

void define_reductions(Routines& routines) {
  routines.define("reduce", [](const std::string& name, const Array& array,
                               const std::optional<Axes>& axes, bool skip_missing) {
    const Array result =
        reduce(reduction_named(name), array, {axes, false, skip_missing, std::nullopt, kR});
    return result.dtype() == DType::int64 ? positions_of(result, array.size()) : result;
  });
  routines.define("total", [](const std::string& name, const Array& array, bool skip_missing) {
    return reduce_without_overflow(reduction_named(name), array,
                                   {std::nullopt, false, skip_missing, std::nullopt, kR});
  });
  routines.define("quantiles", [](const Array& vector, const std::vector<double>& probabilities,
                                  int type, bool skip_missing) {
    return quantiles(vector, probabilities, type,
                     {std::nullopt, false, skip_missing, std::nullopt, kR});
  });
  routines.define("exact_sum", [](const Array& array, bool skip_missing) {
    const std::int64_t sum =
        item(reduce(Reduction::sum, array, {std::nullopt, false, skip_missing, DType::int64, kR}))
            .integer();
    return sum == INT64_MIN ? NA_REAL : static_cast<double>(sum);
  });
  routines.define("variance", [](const Array& array, bool skip_missing) {
    return variance_without_overflow(array, 1,
                                     {std::nullopt, false, skip_missing, std::nullopt, kR});
  });
  routines.define("scan", [](const std::string& name, const Array& vector) {
    return scan(reduction_named(name), vector, 0, std::nullopt, kR);
  });
  routines.define("sum_by_group", [](const Array& matrix, const Array& groups, std::int64_t count) {
    const Array sums =
        sum_by_group(matrix, elementwise("subtract", {astype(groups, DType::int64), 1}), count, kR);
    return is_floating(sums.dtype()) ? sums : astype(sums, DType::r_integer);
  });
}

void define_ordering(Routines& routines) {
  routines.define(
      "sort", [](const Array& vector, bool decreasing) { return sort(vector, 0, decreasing, kR); });
  routines.define("order", [](const Array& vector, bool decreasing) {
    return positions_of(argsort(vector, 0, decreasing, kR), vector.size());
  });
  routines.define("which", [](const Array& mask) {
    return positions_of(flat_nonzero(mask, Order::column_major), mask.size());
  });
  routines.define("unique", [](const Array& vector) {
    const Unique found = unique(vector);
    return list_of({{"firsts", positions_of(found.positions, vector.size())},
                    {"ranks", positions_of(found.inverse, vector.size())}});
  });
}

// A kernel is given as a list of its source, name and options, so that it can be saved.
UserKernel kernel_of(const Rcpp::List& kernel) {
  return UserKernel(kernel["source"], kernel["name"], kernel["options"]);
}

void define_user_kernels(Routines& routines) {
  routines.define("build_kernel", [](const Rcpp::List& description, const Device* device) {
    const UserKernel kernel = kernel_of(description);
    kernel.build(*device);
    std::vector<std::string> names;
    for (const UserKernel::Parameter& parameter : kernel.parameters()) {
      names.push_back(parameter.name);
    }
    return Rcpp::List::create(_["name"] = kernel.name(), _["parameters"] = names);
  });
  routines.define("run_kernel", [](const Rcpp::List& description, const Rcpp::List& arguments,
                                   const Shape& global, const Shape& local, bool by_row) {
    const UserKernel kernel = kernel_of(description);
    const auto& parameters = kernel.parameters();
    std::vector<R_xlen_t> places;
    std::vector<SEXP> outputs;
    for (R_xlen_t i = 0; i < std::min<R_xlen_t>(arguments.size(), parameters.size()); ++i) {
      if (parameters[i].is_const || !is_device_object(arguments[i])) continue;
      places.push_back(i);
      outputs.push_back(arguments[i]);
    }
    write_in_place(outputs, [&](const std::vector<Array>& written) {
      std::vector<Operand> operands = from_r(arguments, Tag<std::vector<Operand>>{});
      for (std::size_t i = 0; i < places.size(); ++i) operands[places[i]] = written[i];
      kernel.run(operands, global, local, by_row ? Order::row_major : Order::column_major);
    });
  });
}

}  // namespace

void define_operations(Routines& routines) {
  routines.define("elementwise", [](const std::string& name, std::vector<Operand> operands) {
    return elementwise(name, std::move(operands), kR);
  });
  routines.define("result_type", [](const std::vector<Operand>& operands) {
    return name_in(Dialect::r, result_type(operands, kR));
  });
  routines.define("matmul", [](const Array& a, const Array& b) { return matmul(a, b, kR); });
  define_reductions(routines);
  define_ordering(routines);
  define_user_kernels(routines);
}

}  // namespace gpula::r
