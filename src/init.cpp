#include "binding.h"

namespace gpula::r {
namespace {

Rcpp::Function package_function(const char* name) {
  return Rcpp::Environment::namespace_env("gpula")[name];
}

Host r_host() {
  Host host;
  host.language = Dialect::r;
  host.warn = [](const std::string& message) { package_function("warn")(message); };
  host.collect_garbage = [](bool full) { package_function("collect_garbage")(full); };
  host.interrupt_requested = [] {
    Rcpp::checkUserInterrupt();
    return false;
  };
  host.progress = [](const std::string& task, double fraction) {
    package_function("show_progress")(task, fraction);
  };
  return host;
}

const char* kind_of_error(const Error& error) {
  if (dynamic_cast<const TypeError*>(&error)) return "type";
  if (dynamic_cast<const IndexError*>(&error)) return "index";
  if (dynamic_cast<const MemoryError*>(&error)) return "memory";
  if (dynamic_cast<const DeviceError*>(&error)) return "device";
  return "value";
}

}  // namespace

SEXP guarded(const std::function<SEXP()>& body) {
  BEGIN_RCPP
  std::string message;
  std::string kind;
  try {
    return body();
  } catch (const Error& error) {
    message = error.what();
    kind = kind_of_error(error);
  } catch (const std::bad_alloc&) {
    message = "the host has too little memory for data of this size";
    kind = "memory";
  } catch (const std::length_error&) {
    message = "no host has the memory for data of this size";
    kind = "memory";
  } catch (const Rcpp::not_compatible& error) {
    message = std::string("an argument has the wrong type or length. ") + error.what();
    kind = "type";
  }
  package_function("abort")(message, Rcpp::Named("kind") = kind);
  END_RCPP
}

void Routines::register_with(DllInfo* dll) {
  table_.push_back({nullptr, nullptr, 0});
  R_registerRoutines(dll, nullptr, table_.data(), nullptr, nullptr);
  R_useDynamicSymbols(dll, FALSE);
}

}  // namespace gpula::r

extern "C" attribute_visible void R_init_gpula(DllInfo* dll) {
  using namespace gpula::r;
  gpula::set_host(r_host());
  register_handle_class(dll);
  Routines routines;
  routines.define("set_cache_directory", [](const std::string& folder) {
    gpula::Host host = r_host();
    host.cache_directory = folder;
    gpula::set_host(host);
  });
  define_devices(routines);
  define_arrays(routines);
  define_operations(routines);
  define_linalg(routines);
  define_sparse(routines);
  define_streamed(routines);
  routines.register_with(dll);
}
