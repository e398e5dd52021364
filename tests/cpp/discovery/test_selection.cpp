#include "damage.hpp"
#include "gpula/devices.hpp"
#include "gpula/error.hpp"

namespace gpula::testing {

TEST_CASE("a selector gives a device or a ValueError") {
  std::mt19937 engine(1);
  const std::string& id = current_device().id;
  REQUIRE(&find_device(id) == &current_device());
  for (int i = 0; i < 300; ++i) {
    try {
      const Device& found = find_device(mutated(id, engine));
      REQUIRE(found.available());
    } catch (const ValueError& error) {
      REQUIRE_THAT(error.what(), Catch::Contains(id) || Catch::Contains("characters"));
    }
  }
}

}  // namespace gpula::testing
