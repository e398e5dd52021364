# Work along the rows or the columns of a matrix.

margin_summary <- function(name, x, skip, dims, keep_leading) {
  if (rank_of(x) < 2L) abort("'x' must be an array of at least two dimensions, not a vector")
  if (checked_counts(dims, "dims", lowest = 1) >= rank_of(x)) abort("invalid 'dims': ", dims)
  kept <- (seq_along(extent_of(x)) <= dims) == keep_leading
  result <- reduced(name, x, base::which(!kept), checked_flag(skip, "na.rm"))
  labels <- if (length(labels_of(x))) labels_of(x)[kept]
  finish(result, x, if (sum(kept) == 1L) as_labels(labels[[1L]]) else labels)
}

setMethod("rowSums", "gpuArray", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_summary("sum", x, na.rm, dims, TRUE)
})

setMethod("colSums", "gpuArray", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_summary("sum", x, na.rm, dims, FALSE)
})

setMethod("rowMeans", "gpuArray", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_summary("mean", x, na.rm, dims, TRUE)
})

setMethod("colMeans", "gpuArray", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_summary("mean", x, na.rm, dims, FALSE)
})

# The distinct groups as plain values, and each row's place among them on the device.
grouping <- function(group, reorder, like) {
  if (is_device(group) && reorder && !anyNA(group)) {
    found <- .Call(C_unique, flattened(group))
    return(list(levels = fetched(elements_at(group, found$firsts)), ranks = found$ranks))
  }
  group <- plain(group)
  if (anyNA(group)) warn("missing values for 'group'")
  levels <- unique(group)
  if (reorder) levels <- sort(levels, na.last = TRUE, method = "quick")
  list(levels = levels, ranks = uploaded(match(group, levels), like))
}

rowsum.gpuArray <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  if (!is.numeric(x)) abort("rowsum: 'x' must be numeric, not ", type_of(x), kind = "type")
  if (length(group) != NROW(x)) {
    abort("rowsum: incorrect length for 'group': ", length(group), " for ", NROW(x), " rows")
  }
  groups <- grouping(group, reorder, x)
  values <- reshaped(x, c(NROW(x), NCOL(x)))
  if (checked_flag(na.rm, "na.rm")) values <- elementwise("where", is.na(values), 0L, values)
  sums <- .Call(C_sum_by_group, values, groups$ranks, length(groups$levels))
  finish(sums, x, list(as.character(groups$levels), colnames(x)))
}

check_margin <- function(margin, stats) {
  if (length(stats) > prod(margin)) {
    warn("STATS is longer than the extent of 'dim(x)[MARGIN]'")
  } else if (is.null(dim(stats))) {
    steps <- c(1, cumprod(margin))
    fits <- min(steps[steps >= length(stats)]) %% length(stats) == 0 &&
      length(stats) %% max(steps[steps <= length(stats)]) == 0
    if (length(stats) && !fits) warn("STATS does not recycle exactly across MARGIN")
  } else if (!base::identical(margin[margin > 1L], dim(stats)[dim(stats) > 1L])) {
    warn("length(STATS) or dim(STATS) do not match dim(x)[MARGIN]")
  }
}

sweep_method <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- match.fun(FUN)
  if (lends_its_class(x, list(STATS))) {
    return(base::sweep(x, MARGIN, plain(STATS), FUN, check.margin, ...))
  }
  like <- first_device(list(x, STATS))
  x <- on_device(x, like, "sweep")
  if (is.character(MARGIN)) MARGIN <- match(MARGIN, names(labels_of(x)))
  if (!all(MARGIN %in% seq_along(dim(x)))) {
    abort(
      "sweep: 'MARGIN' ", describe_value(MARGIN), " does not fit ", describe_extent(extent_of(x))
    )
  }
  if (check.margin) check_margin(dim(x)[MARGIN], STATS)
  axes <- c(MARGIN, seq_along(extent_of(x))[-MARGIN])
  stats <- broadcastable(on_device(STATS, like, "sweep"), extent_of(x)[axes])
  stats <- .Call(C_permute, .Call(C_broadcast, stats, extent_of(x)[axes]), base::order(axes) - 1L)
  FUN(x, finish(stats, like), ...)
}
setMethod("sweep", c(x = "gpuArray"), sweep_method)
setMethod("sweep", c(STATS = "gpuArray"), sweep_method)
setMethod("sweep", c(x = "gpuArray", STATS = "gpuArray"), sweep_method)

scale.gpuArray <- function(x, center = TRUE, scale = TRUE) {
  if (rank_of(x) != 2L) x <- t(t(finish(flattened(x), x, as_labels(names(x)))))
  apply_to_columns <- function(x, by, name, operator) {
    if (length(by) != ncol(x)) {
      abort("length of '", name, "' must equal the number of columns of 'x', which is ", ncol(x))
    }
    sweep(x, 2L, by, operator, check.margin = FALSE)
  }
  if (isTRUE(center)) center <- colMeans(x, na.rm = TRUE)
  if (!isFALSE(center)) x <- apply_to_columns(x, center, "center", "-")
  if (isTRUE(scale)) scale <- sqrt(colSums(x^2, na.rm = TRUE) / pmax(colSums(!is.na(x)) - 1, 1))
  if (!isFALSE(scale)) x <- apply_to_columns(x, scale, "scale", "/")
  structure(
    if (inherits(x, "gpuWindow")) deepcopy(x) else as_vector_form(x),
    "scaled:center" = if (!isFALSE(center)) plain(center),
    "scaled:scale" = if (!isFALSE(scale)) plain(scale)
  )
}

# As in base R, entries within a relative 1e-5 of their row's largest count as tied.
random_largest <- function(m) {
  tolerance <- 1e-5 * reduced("max", ifelse(is.finite(m), abs(m), 0), 2L)
  tied <- m >= reduced("max", m, 2L) - tolerance
  if (any(rowSums(tied) > 1, na.rm = TRUE)) {
    tied <- tied * gpuRandInt(dim(m), 1L, .Machine$integer.max, device = m)
  }
  reduced("argmax", tied, 2L)
}

setMethod("max.col", "gpuArray", function(m, ties.method = c("random", "first", "last"), ...) {
  values <- reshaped(m, c(NROW(m), NCOL(m)))
  columns <- switch(match.arg(ties.method),
    random = random_largest(values),
    first = reduced("argmax", values, 2L),
    last = NCOL(m) + 1L - reduced("argmax", .Call(C_flip, values, 1L), 2L)
  )
  finish(elementwise("where", reduced("any", is.na(values), 2L), NA, columns), m)
})
