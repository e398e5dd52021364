# Base R's functions of a vector, for all of apply()'s slices at once. Each stops at a case that it
# does not cover, such as results of unequal length, and apply() then leaves the job to base R.

# A bare matrix with a column for each slice, and the names that every slice has.
slices <- function(values, names = NULL) {
  structure(list(values = values, names = names), class = "gpula_slices")
}

is_slices <- function(x) inherits(x, "gpula_slices")

one_each <- function(values) slices(as_row(values))

# `x`, which is slices or one vector for them all, as an operand of `extent`.
spread <- function(x, extent, like) {
  if (!is_slices(x)) {
    if (length(x) == 1L && !is.object(x) && is.null(dim(x))) {
      return(unname(x))
    }
    x <- same_for_each(x, like)
  }
  stopifnot(nrow(x$values) %in% c(1, extent[1L]))
  .Call(C_broadcast, x$values, extent)
}

same_for_each <- function(x, like) {
  stopifnot(length(x) > 0L, is.null(dim(x)), is_device(x) || !is.object(x))
  column <- as_column(on_device(x, like, "apply"))
  slices(.Call(C_broadcast, column, c(length(x), ncol(like))), names(x))
}

slice_length <- function(x) if (is_slices(x)) nrow(x$values) else length(x)

slice_names <- function(x) if (is_slices(x)) x$names else names(x)

elementwise_functions <- c(
  "(", "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "!",
  "abs", "sign", "sqrt", "floor", "ceiling", "trunc", "round", "signif", "exp", "expm1", "log",
  "log1p", "log2", "log10", "sin", "cos", "tan", "tanh", "gamma", "lgamma", "is.na", "is.nan",
  "is.finite", "is.infinite", "ifelse", "dnorm", "pnorm", "qnorm", "plogis", "qlogis", "pt",
  "pchisq"
)

on_each_element <- function(name, arguments) {
  like <- Find(is_slices, arguments)$values
  sizes <- vapply(arguments, slice_length, 0)
  # These take their shape from the first argument alone.
  is_led <- name %in% c("ifelse", "log", "round", "signif")
  stopifnot(!is_led || is_slices(arguments[[1L]]) && sizes[1L] == max(sizes))
  operands <- lapply(arguments, spread, c(max(sizes), ncol(like)), like)
  sources <- if (is_led) arguments[1L] else arguments[sizes == max(sizes)]
  structure(
    slices(do.call(name, operands, envir = topenv()), Find(length, lapply(sources, slice_names))),
    has_own_names = any(unlist(lapply(sources, attr, "has_own_names")))
  )
}

# x[mask] <- value, for one value to a slice.
with_masked <- function(x, mask, value) {
  stopifnot(type_of(mask$values) == "logical", slice_length(value) == 1L)
  extent <- extent_of(x$values)
  chosen <- spread(mask, extent, x$values)
  replacement <- spread(value, extent, x$values)
  slices(elementwise("where", chosen & !is.na(chosen), replacement, x$values), x$names)
}

slice_reduction <- function(name) {
  function(x, ..., na.rm = FALSE) {
    stopifnot(...length() == 0L)
    one_each(reduced(name, x$values, 1L, checked_flag(na.rm, "na.rm")))
  }
}

present_counts <- function(x) .Call(C_whole_column_sums, !is.na(x$values), FALSE)

has_missing <- function(x) reduced("any", is.na(x$values), 1L)

slice_sum <- function(x, ..., na.rm = FALSE) {
  if (!is_whole(x$values)) {
    return(slice_reduction("sum")(x, ..., na.rm = na.rm))
  }
  stopifnot(...length() == 0L)
  one_each(.Call(C_whole_column_sums, x$values, checked_flag(na.rm, "na.rm")))
}

slice_extreme <- function(name, of_nothing) {
  function(x, ..., na.rm = FALSE) {
    values <- slice_reduction(name)(x, ..., na.rm = na.rm)$values
    is_empty <- if (na.rm) reduced("all", is.na(x$values), 1L) else FALSE
    if (any(is_empty)) {
      warn("no non-missing arguments to ", name, "; returning ", of_nothing)
      values <- elementwise("where", is_empty, of_nothing, values)
    }
    one_each(if (type_of(values) == "logical") +values else values)
  }
}

slice_position <- function(name) {
  function(x) {
    positions <- reduced(name, x$values, 1L, TRUE)
    stopifnot(min(positions) > 0L)
    structure(one_each(positions), has_own_names = !is.null(x$names))
  }
}

slice_variance <- function(x, ..., na.rm = FALSE) {
  stopifnot(...length() == 0L)
  values <- .Call(C_column_variances, x$values, checked_flag(na.rm, "na.rm"))
  is_unknown <- if (na.rm) present_counts(x) < 2L else has_missing(x) | nrow(x$values) < 2L
  one_each(elementwise("where", is_unknown, NA, values))
}

slice_median <- function(x, na.rm = FALSE) {
  values <- flattened(.Call(C_column_quantiles, x$values, 0.5, 2L, TRUE))
  if (!checked_flag(na.rm, "na.rm")) values <- elementwise("where", has_missing(x), NA, values)
  # The middle one of an odd count keeps its type.
  if (is_whole(x$values) && all(is.na(values) | present_counts(x) %% 2L == 1L)) {
    values <- converted(values, type_of(x$values))
  }
  one_each(values)
}

slice_quantiles <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7) {
  stopifnot(length(probs) > 0L, type_of(x$values) != "logical")
  values <- .Call(
    C_column_quantiles, x$values, as.double(probs), checked_counts(type, "type"),
    checked_flag(na.rm, "na.rm")
  )
  slices(values, base::names(stats::quantile(0, plain(probs), names = names)))
}

slice_running <- function(name) function(x) slices(.Call(C_scan, name, x$values), x$names)

slice_order <- function(x, ..., decreasing = FALSE) {
  stopifnot(...length() == 0L)
  slices(.Call(C_order, x$values, checked_flag(decreasing, "decreasing")))
}

slice_rank <- function(x, na.last = TRUE, ties.method = "average") {
  ranks <- ranked(x$values, checked_choice(ties.method, "ties.method", tie_rules))
  if (!isTRUE(na.last)) {
    stopifnot(base::identical(na.last, "keep"))
    ranks <- elementwise("where", elementwise("isnan", x$values), NA, ranks)
  }
  slices(ranks, x$names)
}

slice_sort <- function(x, decreasing = FALSE) {
  stopifnot(!anyNA(x$values))
  names <- if (!is.null(x$names)) {
    positions <- slice_order(x, decreasing = decreasing)$values
    first <- leading_columns(positions, 1)
    if (all(elementwise("equal", positions, first))) x$names[fetched(first)]
  }
  values <- .Call(C_sort, x$values, checked_flag(decreasing, "decreasing"))
  structure(slices(values, names), has_own_names = !is.null(x$names) && is.null(names))
}

slice_concatenation <- function(...) {
  like <- Find(is_slices, list(...))$values
  parts <- lapply(list(...), function(x) if (is_slices(x)) x else same_for_each(x, like))
  stopifnot(!any(names(parts) %in% c("recursive", "use.names")))
  blocks <- lapply(parts, `[[`, "values")
  carriers <- lapply(parts, function(x) structure(logical(slice_length(x)), names = x$names))
  # Base R drops the names if they differ between slices.
  stopifnot(!any(unlist(lapply(parts, attr, "has_own_names"))))
  slices(.Call(C_concatenate, unname(blocks), 0L), names(do.call(c, carriers)))
}

slice_elements <- function(x, i) {
  positions <- seq_len(slice_length(x))[i]
  stopifnot(is.numeric(i), length(positions) > 0L, !anyNA(positions))
  slices(subarray_at(x$values, list(positions, seq_len(ncol(x$values)))), x$names[positions])
}

# Of each slice with one vector, or of the two in the other order.
slice_covariance <- function(f) {
  function(x, y, use = "everything", method = "pearson") {
    if (is_slices(y)) y <- list(x, x <- y)[[1L]]
    # Otherwise a missing value in one slice would affect the others.
    is_separate <- checked_use(use) %in% c("everything", "pairwise.complete.obs")
    stopifnot(!is_slices(y), is.null(dim(y)), is_separate)
    one_each(f(x$values, y, use = use, method = method))
  }
}

slice_functions <- list(
  sum = slice_sum, prod = slice_reduction("prod"), mean = slice_reduction("mean"),
  any = slice_reduction("any"), all = slice_reduction("all"),
  min = slice_extreme("min", Inf), max = slice_extreme("max", -Inf),
  range = function(...) slice_concatenation(slice_functions$min(...), slice_functions$max(...)),
  which.min = slice_position("argmin"), which.max = slice_position("argmax"),
  anyNA = function(x) one_each(has_missing(x)), length = slice_length,
  var = slice_variance,
  sd = function(x, na.rm = FALSE) slices(sqrt(slice_variance(x, na.rm = na.rm)$values)),
  median = slice_median, quantile = slice_quantiles,
  IQR = function(x, na.rm = FALSE, type = 7) {
    quartiles <- slice_quantiles(x, c(0.25, 0.75), na.rm, FALSE, type)
    slices(slice_functions$diff(quartiles)$values * 1)
  },
  mad = function(x, center = slice_median(x, na.rm), constant = 1.4826, na.rm = FALSE) {
    deviations <- slices(abs(on_each_element("-", list(x, center))$values))
    on_each_element("*", list(constant, slice_median(deviations, na.rm)))
  },
  cumsum = slice_running("sum"), cumprod = slice_running("prod"),
  cummin = slice_running("min"), cummax = slice_running("max"),
  order = slice_order, rank = slice_rank, sort = slice_sort,
  rev = function(x) slices(.Call(C_flip, x$values, 0L), rev(x$names)),
  diff = function(x) {
    on_each_element("-", list(slice_elements(x, -1), slice_elements(x, -slice_length(x))))
  },
  cor = slice_covariance(cor), cov = slice_covariance(cov),
  c = slice_concatenation, "[" = slice_elements
)
