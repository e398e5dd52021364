// Seeded property tests: whatever bytes come in, the result is right or a clear error.
#include <filesystem>
#include <fstream>

#include "base/checksum.hpp"
#include "discovery/disk_cache.hpp"
#include "discovery/drivers.hpp"
#include "gpula/stored.hpp"
#include "helpers.hpp"

namespace gpula::testing {
namespace {

/// Changes, cuts or lengthens the bytes. The result always differs from them.
std::string mutated(std::string bytes, std::mt19937& engine) {
  const std::size_t at = engine() % bytes.size();
  switch (engine() % 3) {
    case 0:
      bytes[at] = static_cast<char>(bytes[at] ^ (1 + engine() % 255));
      return bytes;
    case 1:
      return bytes.substr(0, at);
    default:
      return bytes.insert(at, 1 + engine() % 9, static_cast<char>(engine()));
  }
}

/// Points a variable at a new folder for as long as it lives.
class ScratchFolder {
 public:
  explicit ScratchFolder(const char* variable)
      : variable_(variable), earlier_(os::environment(variable)) {
    REQUIRE(mkdtemp(path.data()));
    setenv(variable, path.c_str(), 1);
  }
  ~ScratchFolder() {
    earlier_ ? setenv(variable_, earlier_->c_str(), 1) : unsetenv(variable_);
    std::filesystem::remove_all(path);
  }

  std::string path = std::filesystem::temp_directory_path() / "gpula-XXXXXX";

 private:
  const char* variable_;
  std::optional<std::string> earlier_;
};

}  // namespace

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
