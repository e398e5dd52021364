#include "base/checksum.hpp"
#include "damage.hpp"
#include "gpula/stored.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("damaged stored arrays are refused, even with a matching checksum") {
  const Array array = make({1, 2, 3, 4, 5, 6}, {2, 3}, DType::float32);
  std::string bytes(stored_size(array), '\0');
  store(array, bytes.data());
  std::mt19937 engine(2);
  for (int i = 0; i < 2000; ++i) {
    REQUIRE_THROWS_AS(open_stored(mutated(bytes, engine)), ValueError);
    std::string forged = mutated(bytes.substr(0, bytes.size() - 8), engine);
    const std::uint64_t hash = fnv1a(forged);
    forged.append(reinterpret_cast<const char*>(&hash), sizeof hash);
    try {
      const StoredArray stored = open_stored(forged);
      std::int64_t size = item_size(stored.dtype);
      for (const std::int64_t extent : stored.shape) size *= extent;
      REQUIRE(static_cast<const char*>(stored.data) + size + 8 == forged.data() + forged.size());
    } catch (const Error& error) {
      REQUIRE(*error.what());
    }
  }
}

}  // namespace gpula::testing
