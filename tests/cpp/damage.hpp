#pragma once

#include <catch2/catch.hpp>
#include <filesystem>
#include <random>

#include "os/os.hpp"

/// For seeded property tests: whatever bytes come in, the result is right or a clear error.
namespace gpula::testing {

/// Changes, cuts or lengthens the bytes. The result always differs from them.
inline std::string mutated(std::string bytes, std::mt19937& engine) {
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
    REQUIRE(std::filesystem::create_directory(std::filesystem::u8path(path)));
    setenv(variable, path.c_str(), 1);
  }
  ~ScratchFolder() {
    earlier_ ? setenv(variable_, earlier_->c_str(), 1) : unsetenv(variable_);
    std::filesystem::remove_all(std::filesystem::u8path(path));
  }

  std::string path = std::filesystem::temp_directory_path().u8string() + "/gpula-" +
                     std::to_string(std::random_device()());

 private:
  const char* variable_;
  std::optional<std::string> earlier_;
};

}  // namespace gpula::testing
