#include "binding.h"

namespace gpula::r {
namespace {

Rcpp::Function package_function(const char* name) {
  return Rcpp::Environment::namespace_env("gpula")[name];
}

bool is_call_to(SEXP call, const char* name) {
  SEXP function = CAR(call);
  // As in base::tryCatch().
  if (TYPEOF(function) == LANGSXP && Rf_length(function) == 3) function = CADDR(function);
  return function == Rf_install(name);
}

bool handles_warnings(SEXP call) {
  for (SEXP argument = CDR(call); argument != R_NilValue; argument = CDR(argument)) {
    for (const char* name : {"warning", "gpula_warning", "condition"}) {
      if (TAG(argument) == Rf_install(name)) return true;
    }
  }
  return false;
}

// A program that catches or muffles a warning needs it now. A calling handler outside an eval() is
// that of a harness such as knitr, which runs whole scripts and can log the warning later.
bool awaits_warnings() {
  if (Rf_asInteger(Rf_GetOption1(Rf_install("warn"))) >= 2) return true;
  const Rcpp::Shield<SEXP> outermost_first(package_function("enclosing_calls")());
  bool has_calling_handler = false;
  for (SEXP rest = outermost_first; rest != R_NilValue; rest = CDR(rest)) {
    SEXP call = CAR(rest);
    if (is_call_to(call, "suppressWarnings")) return true;
    if (is_call_to(call, "tryCatch") && handles_warnings(call)) return true;
    if (is_call_to(call, "withCallingHandlers") && handles_warnings(call))
      has_calling_handler = true;
    if (is_call_to(call, "eval")) has_calling_handler = false;
  }
  return has_calling_handler;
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
  host.awaits_warnings = awaits_warnings;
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
  lend_r_lapack();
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
