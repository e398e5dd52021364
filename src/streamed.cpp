// Plain matrices and files, as R/streamed.R describes them, streamed through a device.

#include "gpula/streamed.hpp"

#include "binding.h"

namespace gpula::r {
namespace {

HostMatrix host_matrix(const Rcpp::List& source) {
  const Shape extent = from_r(source["extent"], Tag<Shape>{});
  const bool in_memory = source.containsElementNamed("values");
  const DType dtype =
      in_memory ? dtype_of_plain(source["values"]) : from_r(source["type"], Tag<DType>{});
  const std::int64_t size = item_size(dtype);
  HostMatrix::Reader read =
      in_memory ? memory_reader(read_only_data(source["values"]))
                : file_reader(Rcpp::as<std::string>(source["path"]),
                              from_r(source["offset"], Tag<std::int64_t>{}),
                              static_cast<double>(extent[0]) * static_cast<double>(extent[1]) *
                                  static_cast<double>(size));
  return {std::move(read), dtype, extent[0], extent[1], size, size * extent[0]};
}

}  // namespace

void define_streamed(Routines& routines) {
  routines.define("streamed_crossprod", [](const Rcpp::List& x, const std::optional<Rcpp::List>& y,
                                           const Device* device) {
    return streamed_crossprod(host_matrix(x), y ? std::optional(host_matrix(*y)) : std::nullopt,
                              *device, Dialect::r);
  });
  routines.define("streamed_covariance", [](const Rcpp::List& x, const Device* device) {
    return streamed_covariance(host_matrix(x), 1, *device, Dialect::r);
  });
  routines.define("streamed_triangular_factor",
                  [](const Rcpp::List& x, const Rcpp::List& y, const Device* device) {
                    return streamed_triangular_factor(host_matrix(x), host_matrix(y), *device);
                  });
}

}  // namespace gpula::r
