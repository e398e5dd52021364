// Draws and clustering.

#include "binding.h"
#include "gpula/clustering.hpp"
#include "gpula/random.hpp"

namespace gpula::r {

void define_models(Routines& routines) {
  routines.define(
      "sample",
      [](const std::string& distribution, const std::vector<Operand>& parameters, std::int64_t seed,
         std::int64_t count, std::optional<DType> dtype, const Device* device) {
        return Generator(seed).sample(distribution, parameters, {count},
                                      dtype ? *dtype : default_dtype(DType::float64, *device),
                                      *device, Order::column_major, Dialect::r);
      });
  routines.define("kmeans", [](const Array& x, const Array& centres, bool by_hartigan,
                               std::int64_t most_passes) {
    const Clustering found =
        kmeans(x, centres, by_hartigan ? KmeansRule::hartigan : KmeansRule::lloyd, most_passes);
    Rcpp::List parts =
        list_of({{"clusters", astype(elementwise("add", {found.clusters, 1}), DType::r_integer)},
                 {"centres", found.centres},
                 {"sizes", astype(found.sizes, DType::r_integer)},
                 {"within", found.within}});
    parts.push_back(static_cast<double>(found.passes), "passes");
    return parts;
  });
}

}  // namespace gpula::r
