#include <cmath>
#include <map>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/overflow.hpp"
#include "gpula/solvers.hpp"
#include "gpula/statistics.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

Array unit_rows(const Array& matrix) {
  // A length that overflowed, or was subnormal, would not leave a unit vector.
  const Array rows = elementwise("divide", {matrix, safe_scales(matrix, {1})});
  return elementwise("divide", {rows, expand_axis(euclidean_norm(rows, 1), 1)});
}

Array sum_differences(const Array& x, const Array& y, Metric metric, double power,
                      bool skip_missing) {
  constexpr std::int64_t kPiece = 4;
  const Array left = working_copy(to_stack("distances", x));
  const Array out = new_stack(left, x.extent(0), y.extent(0));
  Program program("stats/distances.cl");
  program.define("METRIC", static_cast<int>(metric))
      .define("SKIP_MISSING", skip_missing)
      .define("PIECE", kPiece);
  const StackKernel kernel = StackProgram(program, left).kernel("distances");
  const std::int64_t groups =
      ceil_div(x.extent(0), kernel.group_size() * kPiece) * ceil_div(y.extent(0), kPiece);
  const std::int64_t each =
      kernel.group_size() * kPiece * kPiece * (metric == Metric::minkowski ? 40 : 2);
  // A launch can be cut only between groups, so long rows take several, which carry their sums on.
  const std::int64_t features = x.extent(1);
  const std::int64_t step = std::max<std::int64_t>(1, (std::int64_t{1} << 25) / each);
  const Array skipped =
      empty({skip_missing && features > step ? out.size() : 0}, DType::int32, x.device());
  for (std::int64_t first = 0; first == 0 || first < features; first += step) {
    const std::int64_t end = std::min(first + step, features);
    kernel.run({groups, each * (end - first + 4)}, left, expand_axis(y, 0), Written{out},
               Written{skipped}, x.extent(0), y.extent(0), to_int(first), to_int(end),
               to_int(features), Scalar(power));
  }
  return select(out, 0, 0);
}

}  // namespace

Metric metric_named(const std::string& name) {
  static const std::map<std::string, Metric> metrics{
      {"chebyshev", Metric::maximum},   {"cityblock", Metric::manhattan},
      {"cosine", Metric::cosine},       {"euclidean", Metric::euclidean},
      {"manhattan", Metric::manhattan}, {"maximum", Metric::maximum},
      {"minkowski", Metric::minkowski}, {"sqeuclidean", Metric::squared}};
  if (const auto found = metrics.find(lower_case(name)); found != metrics.end()) {
    return found->second;
  }
  std::vector<std::string> names;
  names.reserve(metrics.size());
  for (const auto& known : metrics) names.push_back(known.first);
  throw ValueError(text("invalid distance method \"", name, "\". Use one of ", join(names), "."));
}

Array distances(const Array& x, const std::optional<Array>& y, Metric metric, double power,
                Dialect dialect) {
  const char* name = in_host_language("dist", "cdist");
  const Array& other = y.value_or(x);
  require_one_matrix(name, x);
  require_one_matrix(name, other);
  require_same_device(name, x, other);
  if (x.extent(1) != other.extent(1)) {
    throw ValueError(text(name, ": both matrices must have the same number of columns, not ",
                          x.extent(1), " and ", other.extent(1)));
  }
  if (metric == Metric::minkowski && !(power > 0)) {
    throw ValueError(text(name, ": invalid p = ", power, "; Minkowski's power must be positive"));
  }
  if (metric == Metric::minkowski && std::isinf(power)) metric = Metric::maximum;
  const DType dtype = promote(working_dtype(name, x), working_dtype(name, other));
  Array left = ensure_dtype(x, dtype);
  Array right = ensure_dtype(other, dtype);
  // For unit vectors, 1 - cos is half the squared distance, and small angles keep their digits.
  const bool cosine = metric == Metric::cosine;
  if (cosine) {
    left = unit_rows(left);
    right = y ? unit_rows(right) : left;
  }
  const bool skip_missing =
      dialect == Dialect::r && (x.extent(1) == 0 || !is_all_finite(left) || !is_all_finite(right));
  Array result =
      sum_differences(left, right, cosine ? Metric::squared : metric, power, skip_missing);
  if (cosine) assign(result, elementwise("multiply", {result, 0.5}, dialect));
  if (!y) assign(diagonal(result), 0);
  return result;
}

}  // namespace gpula
