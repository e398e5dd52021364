// Writes in place. gpuR's functions change an object and all its copies made by `<-`, which are the
// same R object; `[<-` writes only to what nobody else holds. No other value may ever change.

#include <algorithm>
#include <unordered_set>

#include "gpula/views.hpp"
#include "handle.h"

namespace gpula::r {
namespace {

// An ordinary vector with our class has nowhere to keep its array, so its windows do.
struct HostParent {
  SEXP object;
  Array whole;
  std::vector<std::weak_ptr<Handle>> windows;
};

std::list<HostParent>& host_parents() {
  static auto& all = *new std::list<HostParent>;
  all.remove_if([](const HostParent& parent) {
    return std::all_of(parent.windows.begin(), parent.windows.end(),
                       [](const std::weak_ptr<Handle>& window) { return window.expired(); });
  });
  return all;
}

HostParent* find_host_parent(SEXP object) {
  for (HostParent& parent : host_parents()) {
    if (parent.object == object) return &parent;
  }
  return nullptr;
}

// R does not tell whether a slot is shared, so an object of format 1 takes a new handle each time.
Handle* own_handle(SEXP object) {
  if (TYPEOF(object) != S4SXP) return unshared_handle(object);
  const Rcpp::Shield<SEXP> vector(new_vector(std::make_shared<Handle>(handle_of(object)->array())));
  Rf_setAttrib(object, Rf_install("handle"), vector);
  return find_handle(vector);
}

/// An array that is ready to be written.
struct Target {
  Array array;
  /// The object itself, or a window's parent.
  SEXP parent;
  /// All of a parent whose values are in R's own memory, to which they must be copied back.
  std::optional<Array> whole;
};

Target prepared(SEXP object) {
  Handle* handle = handle_of(object);
  if (!handle) {
    const HostParent* known = find_host_parent(object);
    const Array whole = known ? known->whole : array_of(object);
    return {whole, object, whole};
  }
  handle->array();
  SEXP parent = handle->is_window() ? handle->parent() : object;
  Handle* owner = own_handle(parent);
  if (parent == object) handle = owner;
  const Shape extent = extent_of(object);
  if (handle->parent() == parent) {
    handle->detach_values(owner);
  } else if (!handle->is_sole_view() || !handle->array().is_contiguous(Order::column_major)) {
    handle->move_to(copy(handle->array(), Order::column_major));
  }
  const std::optional<Array> view = reshape_view(handle->array(), extent, Order::column_major);
  if (!view) throw ValueError("this block's dim was changed, so it cannot write to its parent");
  handle->outdate_host_copies();
  const HostParent* known = owner ? nullptr : find_host_parent(parent);
  return {*view, parent, known ? std::optional(known->whole) : std::nullopt};
}

// Subscripts are evaluated after R has found that nothing else holds the array. These functions
// cannot change that.
bool is_inert(SEXP expression) {
  static const auto& functions = *[] {
    auto* symbols = new std::unordered_set<SEXP>;
    for (const char* name :
         {"(",     "+",         "-",         "*",          "/",     "^",         "%%",
          "%/%",   ":",         "==",        "!=",         "<",     "<=",        ">",
          ">=",    "!",         "&",         "|",          "[",     "[[",        "$",
          "c",     "list",      "cbind",     "length",     "nrow",  "ncol",      "dim",
          "seq",   "seq_len",   "seq_along", "rev",        "which", "which.min", "which.max",
          "is.na", "is.finite", "sample",    "sample.int", "order", "min",       "max",
          "abs",   "floor",     "ceiling",   "match",      "%in%",  "as.integer"}) {
      symbols->insert(Rf_install(name));
    }
    return symbols;
  }();
  if (TYPEOF(expression) != LANGSXP) return true;
  for (SEXP rest = CDR(expression); rest != R_NilValue; rest = CDR(rest)) {
    if (!is_inert(CAR(rest))) return false;
  }
  return functions.count(CAR(expression)) > 0;
}

}  // namespace

void write_in_place(const std::vector<SEXP>& objects,
                    const std::function<void(const std::vector<Array>&)>& write) {
  std::vector<Target> targets;
  std::vector<Array> arrays;
  for (SEXP object : objects) {
    targets.push_back(prepared(object));
    arrays.push_back(targets.back().array);
  }
  write(arrays);
  for (const Target& target : targets) {
    if (!target.whole) continue;
    download(*target.whole, data_of_plain(target.parent), Order::column_major,
             dtype_of_plain(target.parent));
  }
}

SEXP new_window(SEXP object, const std::function<Array(const Array&)>& part) {
  const Target target = prepared(object);
  const auto window = std::make_shared<Handle>(part(target.array));
  window->become_window(target.parent);
  if (target.whole) {
    HostParent* known = find_host_parent(target.parent);
    if (!known) known = &host_parents().emplace_back(HostParent{target.parent, *target.whole, {}});
    known->windows.push_back(window);
  }
  return bare_object(window, target.parent);
}

// In `x[i] <- v` R has by now copied x if anything else holds it, and passes it as `*tmp*`.
bool may_assign_in_place(SEXP object, SEXP arguments) {
  static SEXP temporary = Rf_install("*tmp*");
  if (CADR(arguments) != temporary || !is_inert(arguments) || TYPEOF(object) == S4SXP) return false;
  Handle* handle = unshared_handle(object);
  if (!handle || !handle->is_sole_view()) return false;
  handle->outdate_host_copies();
  return true;
}

void forget_temporaries(SEXP object) { unshared_handle(object)->forget_others(); }

}  // namespace gpula::r
