#include <utility>

#include "binding.h"
#include "gpula/resources.hpp"

namespace gpula::r {
namespace {

std::string r_temporary_folder;

SEXP called_function(SEXP call) {
  SEXP function = CAR(call);
  // As in base::tryCatch().
  return TYPEOF(function) == LANGSXP && Rf_length(function) == 3 ? CADDR(function) : function;
}

bool handles_warnings(SEXP call) {
  for (SEXP argument = CDR(call); argument != R_NilValue; argument = CDR(argument)) {
    for (const char* name : {"warning", "gpula_warning", "condition"}) {
      if (TAG(argument) == Rf_install(name)) return true;
    }
  }
  return false;
}

// A program that catches or muffles a warning needs it now. The handler that testthat puts round
// each test only keeps a log, so tests run as the top level does.
bool awaits_warnings() {
  static SEXP warn = Rf_install("warn"), suppress = Rf_install("suppressWarnings"),
              try_catch = Rf_install("tryCatch"), with_handlers = Rf_install("withCallingHandlers"),
              test_code = Rf_install("test_code");
  if (Rf_asInteger(Rf_GetOption1(warn)) >= 2) return true;
  const Rcpp::Shield<SEXP> outermost_first(package_function("enclosing_calls")());
  bool next_is_testthats = false;
  for (SEXP rest = outermost_first; rest != R_NilValue; rest = CDR(rest)) {
    SEXP function = called_function(CAR(rest));
    if (function == suppress) return true;
    if (function == test_code) next_is_testthats = true;
    if ((function == try_catch || function == with_handlers) && handles_warnings(CAR(rest)) &&
        !std::exchange(next_is_testthats, false)) {
      return true;
    }
  }
  return false;
}

// Its operation ran outside the handlers that are now in force, so they must not see it.
void warn_late(const std::string& message) {
  if (!awaits_warnings()) return void(package_function("warn")(message));
  R_ToplevelExec([](void* text) { Rf_warningcall(R_NilValue, "%s", static_cast<char*>(text)); },
                 std::string(message).data());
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
  host.warn_late = warn_late;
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

Rcpp::Function package_function(const char* name) {
  static const auto& package = *new Rcpp::Environment(Rcpp::Environment::namespace_env("gpula"));
  return Rf_findFun(Rf_install(name), package);
}

void notice_download(std::int64_t bytes) {
  static SEXP option = Rf_install("gpula.download.bytes");
  SEXP given = Rf_GetOption1(option);
  const double least = Rf_isNumeric(given) ? Rf_asReal(given) : 1e6;
  const auto size = static_cast<double>(bytes);
  if (size >= least) package_function("notice_download")(size);
}

const std::string& temporary_folder() { return r_temporary_folder; }

SEXP guarded(const std::function<SEXP()>& body) {
  return guarded_method([&] {
    tidy_vectors();
    return body();
  });
}

SEXP guarded_method(const std::function<SEXP()>& body) {
  BEGIN_RCPP
  std::string message;
  std::string kind;
  try {
    return body();
  } catch (const Rcpp::internal::InterruptedException&) {
    discard_late_warnings();
    throw;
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
  register_vector_classes(dll);
  register_c_api();
  Routines routines;
  routines.define("set_folders", [](const std::string& cache, const std::string& temporary) {
    r_temporary_folder = temporary;
    gpula::Host host = r_host();
    host.cache_directory = cache;
    gpula::set_host(host);
  });
  define_devices(routines);
  define_objects(routines);
  define_shortcuts(routines);
  define_arrays(routines);
  define_operations(routines);
  define_fourier(routines);
  define_columns(routines);
  define_ranking(routines);
  define_linalg(routines);
  define_models(routines);
  define_sparse(routines);
  define_streamed(routines);
  routines.register_with(dll);
}
