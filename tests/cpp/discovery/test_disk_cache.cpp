#include <fstream>

#include "damage.hpp"
#include "discovery/disk_cache.hpp"

namespace gpula::testing {

TEST_CASE("a damaged cache record is a miss") {
  const ScratchFolder cache("GPULA_CACHE_DIR");
  REQUIRE(remember("test", "key", "value"));
  REQUIRE(recall("test", "key") == "value");
  const std::string file =
      std::filesystem::directory_iterator(cache.path + "/test")->path().u8string();
  const std::string record = os::read_file(file).value_or("");
  std::mt19937 engine(3);
  for (int i = 0; i < 300; ++i) {
    std::ofstream(file) << mutated(record, engine);
    REQUIRE(!recall("test", "key"));
  }
}

TEST_CASE("what R has stored for a device is read, and never changed") {
  const Device& device = current_device();
  const ScratchFolder chosen("GPULA_CACHE_DIR");
  const ScratchFolder caches("XDG_CACHE_HOME");
  const ScratchFolder r_caches("R_USER_CACHE_DIR");
  const std::string r_folder = r_caches.path + "/R/gpula";
  setenv("GPULA_CACHE_DIR", r_folder.c_str(), 1);
  REQUIRE(remember(device, "tuning", "from R"));

  setenv("GPULA_CACHE_DIR", chosen.path.c_str(), 1);
  REQUIRE(!recall(device, "tuning"));
  unsetenv("GPULA_CACHE_DIR");
  REQUIRE(recall(device, "tuning") == "from R");
  REQUIRE(remember(device, "tuning", "our own"));
  REQUIRE(recall(device, "tuning") == "our own");
  setenv("GPULA_CACHE_DIR", r_folder.c_str(), 1);
  REQUIRE(recall(device, "tuning") == "from R");
}

}  // namespace gpula::testing
