#include <fstream>

#include "damage.hpp"
#include "discovery/disk_cache.hpp"

namespace gpula::testing {

TEST_CASE("a damaged cache record is a miss") {
  const ScratchFolder cache("GPULA_CACHE_DIR");
  REQUIRE(remember("test", "key", "value"));
  REQUIRE(recall("test", "key") == "value");
  const std::string file = std::filesystem::directory_iterator(cache.path + "/test")->path();
  const std::string record = os::read_file(file).value_or("");
  std::mt19937 engine(3);
  for (int i = 0; i < 300; ++i) {
    std::ofstream(file) << mutated(record, engine);
    REQUIRE(!recall("test", "key"));
  }
}

}  // namespace gpula::testing
