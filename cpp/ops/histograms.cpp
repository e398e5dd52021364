#include "gpula/histograms.hpp"

#include <limits>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/group_checks.hpp"
#include "ops/tallies.hpp"

namespace gpula {

namespace {

/// Values and their bins, as kernels/ops/histogram.cl takes them.
class Binning {
 public:
  Binning(const Array& values, std::int64_t bin_count, const Bins* bins)
      : values_(contiguous(values, values.nearest_order())),
        slots_(tally_slots(values.device(), 4)),
        module_(module_for(bins)),
        job_(tally_job(values.device(), module_, slots_, values.size(), 1, bin_count)),
        arguments_(Arguments::of(
            job_, readable(values_), values_.offset(), readable(bins ? bins->edges : values_),
            cl_int{bins && bins->closed_right}, cl_int{bins && bins->includes_ends})) {}

  Array counts() {
    Array counts = full({job_.bins}, 0, DType::int64, values_.device());
    module_.kernel("count").launch({job_.groups, 4 * job_.span}, arguments_.add(writable(counts)));
    return counts;
  }

  Array numbers() {
    Array numbers =
        empty(values_.shape(), DType::int32, values_.device(),
              values_.is_contiguous(Order::row_major) ? Order::row_major : Order::column_major);
    module_.kernel("number_bins")
        .launch_items(numbers.size(), 16, arguments_.add(writable(numbers)));
    return numbers;
  }

 private:
  Module module_for(const Bins* bins) const {
    const Device& device = values_.device();
    Program program("ops/histogram.cl");
    program.define("T", kernel_type(values_.dtype()))
        .define("EDGE", kernel_type(bins ? bins->edges.dtype() : values_.dtype()))
        .define("EDGES", bins != nullptr)
        .define("SLOTS", slots_);
    return {device, program, trusted_group_size(device, kTallyCheck, group_size_for(device))};
  }

  Array values_;
  std::int64_t slots_;
  Module module_;
  TallyJob job_;
  Arguments arguments_;
};

Binning binning_by_edges(const Array& values, Bins bins) {
  require_same_device("histogram", values, bins.edges);
  if (kind_of(values.dtype()) == Kind::complex || kind_of(bins.edges.dtype()) == Kind::complex) {
    throw TypeError("histogram: complex numbers have no order. Use their real parts or moduli.");
  }
  if (bins.edges.rank() != 1 || bins.edges.size() < 2 ||
      bins.edges.size() > std::numeric_limits<int>::max()) {
    throw ValueError(
        text("histogram: the edges must be a vector of 2 to 2^31 - 1 numbers, not of "
             "shape ",
             describe(bins.edges.shape())));
  }
  // R's types become reals, so that NA is outside any bin, and true booleans become 1.
  const DType own = is_r_type(values.dtype())          ? widest_real(values.device())
                    : values.dtype() == DType::boolean ? DType::uint8
                                                       : values.dtype();
  const DType common = default_dtype(promote(own, bins.edges.dtype()), values.device());
  bins.edges = ensure_dtype(bins.edges, common);
  if (bins.edges.offset() != 0 || bins.edges.stride(0) != 1) bins.edges = copy(bins.edges);
  return {ensure_dtype(values, own), bins.edges.size() - 1, &bins};
}

}  // namespace

Array count_by_group(const Array& groups, std::int64_t group_count) {
  if (is_floating(groups.dtype())) {
    throw TypeError(
        text("count by group: the groups must be integers, not ", host_name_of(groups.dtype())));
  }
  const Array numbers = item_size(groups.dtype()) < 4 ? astype(groups, DType::int32) : groups;
  require_valid_shape("count by group", {group_count});
  return Binning(numbers, group_count, nullptr).counts();
}

Array histogram(const Array& values, const Bins& bins) {
  return binning_by_edges(values, bins).counts();
}

Array bin_numbers(const Array& values, const Bins& bins) {
  return binning_by_edges(values, bins).numbers();
}

}  // namespace gpula
