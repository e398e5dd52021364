// The commonest calls, from operands to finished result with no R code between: a loop of small
// steps spends its time here. Each routine gives NULL for what it leaves to the general R code.

#include <numeric>

#include "gpula/indexing.hpp"
#include "gpula/linalg.hpp"
#include "gpula/overflow.hpp"
#include "gpula/views.hpp"
#include "handle.h"

namespace gpula::r {
namespace {

std::string_view text_of(SEXP name) { return CHAR(STRING_ELT(name, 0)); }

bool is_resident(SEXP x) { return find_handle(x) && is_device_object(x); }

bool is_plain_vector(SEXP x) {
  return !Rf_isObject(x) && Rf_isNumber(x) && Rf_isNull(Rf_getAttrib(x, R_DimSymbol));
}

bool is_unnamed(SEXP x) { return Rf_isNull(Rf_getAttrib(x, R_NamesSymbol)); }

// Plain doubles take the partner's precision.
std::optional<Array> uploaded_beside(SEXP x, const Array& partner) {
  if (TYPEOF(x) != REALSXP || !is_plain_vector(x) || kind_of(partner.dtype()) != Kind::real) {
    return std::nullopt;
  }
  return upload(read_only_data(x), {XLENGTH(x)}, DType::float64, Order::column_major,
                partner.device(), partner.dtype());
}

std::optional<Operand> operand_beside(SEXP x, const Array& partner) {
  if (is_resident(x)) {
    Array array = array_of(x);
    return array.shape() == partner.shape() ? std::optional<Operand>(std::move(array))
                                            : std::nullopt;
  }
  if (!is_plain_vector(x)) return std::nullopt;
  if (XLENGTH(x) == 1 && (partner.size() != 1 || is_unnamed(x))) return from_r(x, Tag<Scalar>{});
  if (XLENGTH(x) != partner.size() || !is_unnamed(x)) return std::nullopt;
  const std::optional<Array> values = uploaded_beside(x, partner);
  if (!values) return std::nullopt;
  return reshape(*values, partner.shape(), Order::column_major);
}

// As in base R, the first operand's attributes win.
SEXP result_like(const Array& array, SEXP first, SEXP second = R_NilValue) {
  const Rcpp::Shield<SEXP> result(new_object(array, family_of(first)));
  for (SEXP operand : {second, first}) {
    if (!is_device_object(operand)) continue;
    const Rcpp::Shield<SEXP> labels(labels_of(operand));
    if (Rf_length(labels) > 0) set_labels(result, labels);
    copy_other_attributes(operand, result);
  }
  return result;
}

SEXP quick_binary(SEXP name, SEXP e1, SEXP e2) {
  const bool is_first = is_resident(e1);
  if (!is_first && !is_resident(e2)) return R_NilValue;
  std::vector<Operand> operands;
  operands.reserve(2);
  operands.emplace_back(array_of(is_first ? e1 : e2));
  std::optional<Operand> other = operand_beside(is_first ? e2 : e1, std::get<Array>(operands[0]));
  if (!other) return R_NilValue;
  operands.insert(is_first ? operands.end() : operands.begin(), std::move(*other));
  const Array result = elementwise(text_of(name), std::move(operands), Dialect::r);
  return is_first ? result_like(result, e1, e2) : result_like(result, e2);
}

SEXP quick_summary(SEXP name, SEXP x, SEXP na_rm) {
  if (!is_resident(x) || TYPEOF(x) != REALSXP || TYPEOF(na_rm) != LGLSXP || XLENGTH(na_rm) != 1 ||
      LOGICAL_ELT(na_rm, 0) == NA_LOGICAL) {
    return R_NilValue;
  }
  const ReduceOptions options{std::nullopt, false, LOGICAL_ELT(na_rm, 0) != 0, std::nullopt,
                              Dialect::r};
  const std::string_view summary = text_of(name);
  if (summary == "sum" || summary == "mean") {
    const Reduction total = summary == "sum" ? Reduction::sum : Reduction::mean;
    return Rf_ScalarReal(item(reduce_without_overflow(total, array_of(x), options)).real());
  }
  if ((summary != "min" && summary != "max") || options.skip_missing || XLENGTH(x) == 0) {
    return R_NilValue;
  }
  const Reduction extreme = summary == "min" ? Reduction::min : Reduction::max;
  return Rf_ScalarReal(item(reduce(extreme, array_of(x), options)).real());
}

SEXP names_along(SEXP x, int axis) {
  const Rcpp::Shield<SEXP> labels(labels_of(x));
  return Rf_length(labels) > 0 ? VECTOR_ELT(labels, axis) : R_NilValue;
}

SEXP named(SEXP vector, SEXP names) {
  const Rcpp::Shield<SEXP> result(vector);
  if (!Rf_isNull(names)) Rf_setAttrib(result, R_NamesSymbol, names);
  return result;
}

SEXP transposed_matrix(SEXP x) {
  const Rcpp::Shield<SEXP> result(new_object(transpose(array_of(x)), family_of(x)));
  const Rcpp::Shield<SEXP> labels(labels_of(x));
  if (Rf_length(labels) > 0)
    set_labels(result, Rcpp::Shield<SEXP>(package_function("rev")(labels)));
  copy_other_attributes(x, result);
  return result;
}

// x y, or x' y.
SEXP quick_product(SEXP x, SEXP y, bool transposed) {
  if (!is_resident(x)) return R_NilValue;
  Array left = array_of(x);
  const bool is_plain = !is_resident(y);
  const bool is_labelled = Rf_length(labels_of(x)) > 0 || Rf_length(labels_of(y)) > 0;
  if (left.rank() < 1 || left.rank() > 2) return R_NilValue;
  const bool is_matrix = left.rank() == 2;
  left = !is_matrix ? expand_axis(left, 0) : transposed ? transpose(left) : left;
  if (is_plain && ((is_matrix && is_labelled) || Rf_xlength(y) != left.extent(1)))
    return R_NilValue;
  const std::optional<Array> right = is_plain ? uploaded_beside(y, left) : array_of(y);
  if (!right || right->rank() < 1 || right->extent(0) != left.extent(1)) return R_NilValue;
  if (right->rank() > 1) {
    if (right->rank() > 2 || !is_matrix || is_labelled) return R_NilValue;
    return new_object(matmul(left, *right, Dialect::r), family_of(x));
  }
  const Array column = matmul(left, expand_axis(*right, 1), Dialect::r);
  if (is_matrix) {
    return named(new_object(is_plain ? column : select(column, 1, 0), family_of(x)),
                 names_along(x, transposed ? 1 : 0));
  }
  const Rcpp::Shield<SEXP> inner(downloaded(column));
  Rf_setAttrib(inner, R_DimSymbol, Rcpp::IntegerVector{1, 1});
  return inner;
}

/// The places that a subscript picks along one axis, counted from 0.
struct Picks {
  std::int64_t first;
  std::int64_t count;
  /// Empty if they are consecutive.
  std::vector<std::int64_t> scattered;

  std::int64_t at(std::int64_t i) const { return scattered.empty() ? first + i : scattered[i]; }
};

// For positions inside the axis, or TRUE for all of it.
std::optional<Picks> picks_of(SEXP index, std::int64_t extent) {
  constexpr std::int64_t kMostScattered = 1 << 20;
  if (!is_plain_vector(index) || XLENGTH(index) == 0 || extent == 0) return std::nullopt;
  const std::int64_t count = XLENGTH(index);
  if (TYPEOF(index) == LGLSXP && count == 1 && LOGICAL_ELT(index, 0) == TRUE) {
    return Picks{0, extent, {}};
  }
  if ((TYPEOF(index) != INTSXP && TYPEOF(index) != REALSXP) || find_handle(index) ||
      count > std::max(extent, kMostScattered)) {
    return std::nullopt;
  }
  Picks picks{0, count, {}};
  for (R_xlen_t i = 0; i < count; ++i) {
    const double position = TYPEOF(index) == INTSXP ? INTEGER_ELT(index, i) : REAL_ELT(index, i);
    if (!(position >= 1 && position < static_cast<double>(extent) + 1)) return std::nullopt;
    const std::int64_t place = static_cast<std::int64_t>(position) - 1;
    if (i == 0) picks.first = place;
    if (picks.scattered.empty()) {
      if (place == picks.first + i) continue;
      if (count > kMostScattered) return std::nullopt;
      picks.scattered.resize(i);
      std::iota(picks.scattered.begin(), picks.scattered.end(), picks.first);
    }
    picks.scattered.push_back(place);
  }
  return picks;
}

// One for each of `count` subscripts; none if the general code is needed.
std::vector<Picks> all_picks_of(SEXP x, SEXP i, SEXP j, int count) {
  if (!is_resident(x)) return {};
  const Shape extent = count == 1 ? Shape{XLENGTH(x)} : extent_of(x);
  if (static_cast<int>(extent.size()) != count) return {};
  std::vector<Picks> all;
  for (int axis = 0; axis < count; ++axis) {
    std::optional<Picks> picks = picks_of(axis == 0 ? i : j, extent[axis]);
    if (!picks) return {};
    all.push_back(std::move(*picks));
  }
  return all;
}

/// A view that holds all the picks, and indices for the axes along which they are scattered.
struct Part {
  Array view;
  int first_axis = 0;
  std::vector<Array> indices;
};

// Empty if one subscript addresses a matrix that is not laid out by columns.
std::optional<Part> part_of(const Array& array, const std::vector<Picks>& all) {
  const int rank = static_cast<int>(all.size());
  const std::optional<Array> whole =
      rank == array.rank() ? array : reshape_view(array, {array.size()}, Order::column_major);
  if (!whole) return std::nullopt;
  Part part{*whole, 0, {}};
  for (int axis = 0; axis < rank; ++axis) {
    const Picks& picks = all[axis];
    if (picks.scattered.empty()) {
      part.view = slice(part.view, axis, picks.first, picks.count);
      continue;
    }
    if (part.indices.empty()) part.first_axis = axis;
    part.indices.push_back(upload(picks.scattered.data(), {picks.count}, DType::int64,
                                  Order::column_major, array.device()));
  }
  if (part.indices.size() == 2) part.indices[0] = expand_axis(part.indices[0], 1);
  return part;
}

SEXP picked_names(SEXP names, const Picks& picks) {
  if (Rf_isNull(names) || (picks.scattered.empty() && XLENGTH(names) == picks.count)) return names;
  const Rcpp::Shield<SEXP> part(allocate(STRSXP, picks.count));
  for (R_xlen_t i = 0; i < picks.count; ++i)
    SET_STRING_ELT(part, i, STRING_ELT(names, picks.at(i)));
  return part;
}

SEXP submatrix(const Array& values, SEXP x, const std::vector<Picks>& all) {
  const Rcpp::Shield<SEXP> result(new_object(values, family_of(x)));
  const Rcpp::Shield<SEXP> labels(Rf_shallow_duplicate(Rcpp::Shield<SEXP>(labels_of(x))));
  for (int axis = 0; axis < Rf_length(labels); ++axis) {
    SET_VECTOR_ELT(labels, axis, picked_names(VECTOR_ELT(labels, axis), all[axis]));
  }
  set_labels(result, labels);
  return result;
}

SEXP quick_subset(SEXP x, SEXP i, SEXP j, int count) {
  const std::vector<Picks> all = all_picks_of(x, i, j, count);
  const std::optional<Part> part = all.empty() ? std::nullopt : part_of(array_of(x), all);
  if (!part) return R_NilValue;
  const auto names_of_axis = [&](int axis) {
    return picked_names(count == 1 ? Rf_getAttrib(x, R_NamesSymbol) : names_along(x, axis),
                        all[axis]);
  };
  if (all.front().count == 1 && all.back().count == 1) {
    // An element of a matrix keeps a name only if just one axis has any.
    const bool has_rows = count == 1 || !Rf_isNull(names_along(x, 0));
    const bool has_both = count == 2 && has_rows && !Rf_isNull(names_along(x, 1));
    const Rcpp::Shield<SEXP> name(has_both ? R_NilValue : names_of_axis(has_rows ? 0 : 1));
    return named(downloaded(part->view), name);
  }
  // A copy, so that a small subset does not keep a large array alive.
  const Array values = part->indices.empty() ? copy(part->view, Order::column_major)
                                             : gather(part->view, part->first_axis, part->indices,
                                                      OutOfRange::impossible, Order::column_major);
  if (count == 2 && all[0].count > 1 && all[1].count > 1) return submatrix(values, x, all);
  const int kept = all[0].count == 1 ? 1 : 0;
  const Rcpp::Shield<SEXP> names(names_of_axis(kept));
  return named(new_object(count == 2 ? select(values, 1 - kept, 0) : values, family_of(x)), names);
}

SEXP quick_assign(SEXP x, SEXP i, SEXP j, int count, SEXP value, SEXP arguments) {
  const std::vector<Picks> all = all_picks_of(x, i, j, count);
  if (all.empty() || has_window_class(x) || !(is_resident(value) || is_plain_vector(value))) {
    return R_NilValue;
  }
  Shape shape;
  for (const Picks& picks : all) shape.push_back(picks.count);
  std::optional<Operand> values;
  if (is_plain_vector(value) && XLENGTH(value) == 1) {
    values = from_r(value, Tag<Scalar>{});
  } else if (XLENGTH(value) == length_of(shape)) {
    const std::optional<Array> given =
        is_resident(value) ? array_of(value) : uploaded_beside(value, array_of(x));
    if (given) values = reshape(*given, shape, Order::column_major);
  }
  if (!values || result_type({array_of(x), *values}, Dialect::r) != dtype_of(x)) return R_NilValue;
  const bool in_place = (count == 2 || array_of(x).is_contiguous(Order::column_major)) &&
                        may_assign_in_place(x, arguments);
  const Array target = in_place ? array_of(x) : copy(array_of(x), Order::column_major);
  const Part part = *part_of(target, all);
  if (part.indices.empty()) {
    assign(part.view, std::move(*values));
  } else {
    scatter(part.view, part.first_axis, part.indices, *values, OutOfRange::impossible);
  }
  const Rcpp::Shield<SEXP> result(result_like(target, x));
  forget_temporaries(result);
  keep_wrapped(result);
  return result;
}

}  // namespace

void define_shortcuts(Routines& routines) {
  routines.define("unary", [](SEXP name, SEXP x) {
    return result_like(elementwise(text_of(name), {array_of(x)}, Dialect::r), x);
  });
  routines.define("transpose", [](SEXP x) { return transposed_matrix(x); });
  routines.define("quick_binary",
                  [](SEXP name, SEXP e1, SEXP e2) { return quick_binary(name, e1, e2); });
  routines.define("quick_summary",
                  [](SEXP name, SEXP x, SEXP na_rm) { return quick_summary(name, x, na_rm); });
  routines.define("quick_product",
                  [](SEXP x, SEXP y, bool transposed) { return quick_product(x, y, transposed); });
  routines.define("quick_subset",
                  [](SEXP x, SEXP i, SEXP j, int count) { return quick_subset(x, i, j, count); });
  routines.define("quick_assign",
                  [](SEXP x, SEXP i, SEXP j, int count, SEXP value, SEXP arguments) {
                    return quick_assign(x, i, j, count, value, arguments);
                  });
}

}  // namespace gpula::r
