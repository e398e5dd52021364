#include <fstream>

#include "damage.hpp"
#include "discovery/drivers.hpp"

namespace gpula::testing {

TEST_CASE("an .icd file gives a library or a fault") {
  const ScratchFolder vendors("OCL_ICD_VENDORS");
  std::mt19937 engine(4);
  for (int i = 0; i < 40; ++i) {
    std::ofstream(vendors.path + "/a.icd") << mutated("libm.so.6\n", engine);
    Discovery found;
    found.loader.is_ocl_icd = true;
    find_drivers(found);
    const Driver& driver = found.drivers.at(0);
    REQUIRE((driver.entry_fault || driver.fault || !driver.file.empty()));
  }
}

}  // namespace gpula::testing
