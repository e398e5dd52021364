#include <algorithm>
#include <iomanip>

#include "base/text.hpp"
#include "discovery/drivers.hpp"
#include "os/installation.hpp"

namespace gpula {
namespace {

bool ends_with(const std::string& whole, const std::string& ending) {
  return whole.size() >= ending.size() && whole.substr(whole.size() - ending.size()) == ending;
}

std::string escaped_bytes(const std::string& bytes) {
  std::string shown;
  for (const unsigned char byte : bytes.substr(0, 120)) {
    shown += byte >= ' ' && byte < 127
                 ? std::string(1, static_cast<char>(byte))
                 : text("\\x", std::hex, std::setw(2), std::setfill('0'), static_cast<int>(byte));
  }
  return '"' + shown + '"';
}

// What the author meant, whatever the line endings, comments or byte-order mark.
std::string intended_library(std::string contents) {
  if (contents.rfind("\xEF\xBB\xBF", 0) == 0) contents.erase(0, 3);
  for (const std::string& raw : split(contents, '\n')) {
    std::string line = trimmed(raw);
    if (!line.empty() && line[0] != '#') return line;
  }
  return "";
}

class DriverList {
 public:
  explicit DriverList(Discovery& found) : found_(found) {}

  void add_registered() {
    const Loader& loader = found_.loader;
    if (!loader.is_ocl_icd) add_variable("OCL_ICD_FILENAMES", true);
    const auto vendors = os::environment("OCL_ICD_VENDORS");
    if (vendors) return add_chosen_vendors(*vendors);
    if (!loader.is_ocl_icd && std::getenv("OCL_ICD_VENDORS")) {
      return blame_vendors_variable("is empty, which this loader takes as no drivers");
    }
    const auto vendor_path = os::environment("OPENCL_VENDOR_PATH");
    if (loader.is_ocl_icd && vendor_path) return add_folder(*vendor_path, true);
    if (loader.conda_prefix.empty()) return add_folder(system_path(os::kVendorsFolder), true);
    const std::string folder = loader.conda_prefix + os::kVendorsFolder + '/';
    add_folder(folder, true);
    for (const std::string& name : os::list_directory(folder)) add_folder(folder + name, true);
  }

  void add_unregistered() {
    add_variable("OCL_ICD_FILENAMES", false);
    add_folder(system_path(os::kVendorsFolder), false);
    for (const std::string& name : os::vendor_driver_names()) {
      const Driver driver = named(name, "", false);
      if (!driver.file.empty())
        add(driver.off_path.empty() ? driver : named(driver.off_path, "", false));
    }
  }

  void add_requested() {
    for (const std::string& name : split(os::environment("GPULA_DRIVERS").value_or(""), ':')) {
      Driver driver = named(name, "GPULA_DRIVERS", false);
      driver.adoptable = true;
      found_.drivers.push_back(driver);
    }
  }

 private:
  Driver named(const std::string& name, const std::string& source, bool registered) const {
    Driver driver;
    driver.name = name;
    driver.source = source;
    driver.registered = registered;
    driver.adoptable = may_adopt_;
    std::vector<std::string> files = os::find_library(name);
    const std::string& prefix = found_.loader.conda_prefix;
    if (files.empty() && !prefix.empty()) files = os::find_library(prefix + "/lib/" + name);
    if (name.empty()) return driver;
    if (files.empty())
      driver.off_path = os::find_in_vendor_folders(os::file_name(name), system_path(""));
    driver.file = files.empty() ? os::real_path(driver.off_path) : files[0];
    return driver;
  }

  // Two builds of one driver break each other, so a second is never adopted.
  void add(const Driver& driver) {
    const bool present =
        std::any_of(found_.drivers.begin(), found_.drivers.end(), [&](const Driver& other) {
          return other.source == driver.source
                     ? other.name == driver.name
                     : !other.file.empty() &&
                           os::library_stem(other.name) == os::library_stem(driver.name);
        });
    if (driver.registered || !present) found_.drivers.push_back(driver);
  }

  void add_variable(const char* variable, bool registered) {
    for (const std::string& name : split(os::environment(variable).value_or(""), ':')) {
      add(named(name, variable, registered));
    }
  }

  void add_folder(const std::string& folder, bool registered) {
    for (const std::string& name : os::list_directory(folder)) {
      if (!ends_with(lower_case(name), ".icd")) continue;
      add_icd_file(text(folder, ends_with(folder, "/") ? "" : "/", name), registered);
    }
  }

  void add_icd_file(const std::string& path, bool registered) {
    const std::string contents = os::read_file(path).value_or("");
    const std::string name = intended_library(contents);
    Driver driver = named(name, path, registered);
    const bool one_line = contents == name || contents == name + "\n" ||
                          (found_.loader.is_ocl_icd && contents.rfind(name + "\n", 0) == 0);
    if (name.empty()) {
      driver.dangerous = true;  // Khronos's loader hangs on it.
      driver.entry_fault = {"icd", Status::problem, "malformed-icd",
                            path + " is empty or unreadable", "sudo rm " + path};
    } else if (!ends_with(path, ".icd")) {
      driver.entry_fault = {"icd", Status::problem, "malformed-icd",
                            path + " is skipped by loaders, which need the ending .icd",
                            text("sudo mv ", path, ' ', path.substr(0, path.size() - 3), "icd")};
    } else if (!one_line) {
      driver.entry_fault = {"icd", Status::problem, "malformed-icd",
                            text(path, " holds ", escaped_bytes(contents),
                                 ", not one plain line, so loaders skip it"),
                            text("echo ", name, " | sudo tee ", path)};
    }
    add(driver);
  }

  void add_chosen_vendors(const std::string& value) {
    const bool is_ocl_icd = found_.loader.is_ocl_icd;
    if (os::is_directory(value)) return add_folder(value, true);
    if (contains(value, ":")) return blame_vendors_variable("is a list, which no loader takes");
    if (!is_ocl_icd) return blame_vendors_variable("is not a folder, as this loader needs");
    if (ends_with(value, ".icd")) {
      for (const std::string& path : {value, system_path(os::kVendorsFolder) + '/' + value}) {
        if (os::read_file(path)) return add_icd_file(path, true);
      }
    } else if (!os::find_library(value).empty()) {
      return add(named(value, "OCL_ICD_VENDORS", true));
    }
    blame_vendors_variable("names nothing that exists");
  }

  void blame_vendors_variable(const char* fault) {
    found_.variable_faults.push_back(
        {"variables", Status::problem, "bad-variable",
         text("OCL_ICD_VENDORS=", os::environment("OCL_ICD_VENDORS").value_or(""), ' ', fault),
         "unset OCL_ICD_VENDORS, or set it to one folder of .icd files, ending in /"});
  }

  Discovery& found_;
  const bool may_adopt_ =
      !os::environment("OCL_ICD_VENDORS") && os::environment("GPULA_ADOPT_DRIVERS") != "0";
};

Finding explain_off_path(const Driver& driver) {
  const bool is_path = contains(driver.name, "/");
  return {"icd", Status::problem, "library-off-path",
          text(driver.source, " names ", driver.name,
               is_path ? ", which does not exist" : ", which is not on the library path",
               "; the library is at ", driver.off_path),
          !is_path ? os::how_to_extend_library_path(driver.off_path)
          : contains(driver.source, "/")
              ? text("echo ", driver.off_path, " | sudo tee ", driver.source)
              : "give that path in " + driver.source};
}

// Faults that show without running any of the driver's code.
void inspect_driver_file(Driver& driver) {
  if (driver.name.empty()) return;
  const std::string undo =
      contains(driver.source, "/") ? "sudo rm " + driver.source : "remove it from " + driver.source;
  if (os::library_stem(driver.name) == os::library_stem(os::kLoaderLibrary)) {
    driver.dangerous = true;
    driver.fault = {"icd", Status::note, "icd-names-loader",
                    text(driver.source, " names ", driver.name,
                         ", a loader and not a driver, on which some loaders hang"),
                    undo};
  } else if (driver.file.empty()) {
    driver.fault = {"icd", Status::problem, "library-missing",
                    text(driver.source, " names ", driver.name, ", which is not installed"),
                    "reinstall that driver and run sudo ldconfig, or " + undo};
  } else if (const std::string fault = os::library_header_fault(driver.file); !fault.empty()) {
    driver.dangerous = true;
    driver.fault = {"driver", Status::problem, "library-damaged", text(driver.label(), ' ', fault),
                    "reinstall the driver's package for this machine"};
  } else if (!driver.off_path.empty() && !driver.adoptable) {
    driver.fault = explain_off_path(driver);
  } else if (!driver.off_path.empty() && !driver.entry_fault) {
    driver.entry_fault = explain_off_path(driver);
  }
}

}  // namespace

std::string system_path(const std::string& path) {
  return os::environment("GPULA_SYSTEM_ROOT").value_or("") + path;
}

void find_drivers(Discovery& found) {
  DriverList list(found);
  list.add_registered();
  list.add_requested();
  // Those that may not be adopted are listed too, for the doctor.
  list.add_unregistered();
  for (Driver& driver : found.drivers) inspect_driver_file(driver);
}

}  // namespace gpula
