# Summaries of a whole array, which are plain values.

total <- function(name, x, skip) fetched(.Call(C_total, name, x, skip))

# Empty if there is no value, so that base R gives its usual answer and warning.
extreme <- function(name, x, skip) {
  value <- fetched(reduced(name, x, NULL, skip))
  if (!is.finite(value) && (length(x) == 0L || skip && all(is.na(x)))) value[0L] else value
}

# Plain values that have the same summary as `x`.
partial_summary <- function(name, x, skip) {
  switch(name,
    sum = if (is_whole(x)) integer_sum(x, skip) else total("sum", x, skip),
    prod = total("prod", x, skip),
    range = c(extreme("min", x, skip), extreme("max", x, skip)),
    min = ,
    max = extreme(name, x, skip),
    as.vector(fetched(reduced(name, x, NULL, skip)), if (length(x)) plain_type(x) else "logical")
  )
}

integer_sum <- function(x, skip) {
  exact <- .Call(C_exact_sum, x, skip)
  if (isTRUE(abs(exact) > .Machine$integer.max)) exact else as.integer(exact)
}

setMethod("Summary", "gpuArray", function(x, ..., na.rm = FALSE) {
  result <- if (...length() == 0L) .Call(C_quick_summary, .Generic, x, na.rm)
  if (is.null(result)) general_summary(as.vector(.Generic), list(x, ...), na.rm) else result
})

general_summary <- function(name, values, na.rm) {
  skip <- checked_flag(na.rm, "na.rm")
  if (name == "range" && "finite" %in% names(values)) {
    finite <- checked_flag(values$finite, "finite")
    values$finite <- NULL
    if (finite) values <- lapply(values, function(value) ifelse(is.finite(value), value, NA))
    skip <- skip || finite
  }
  parts <- lapply(values, function(value) {
    if (is_device(value)) {
      return(partial_summary(name, value, skip))
    }
    if (skip) value[!is.na(value)] else value
  })
  do.call(name, parts)
}

sorted <- function(x) .Call(C_sort, flattened(x), FALSE)

# The flat elements that are neither NA nor NaN.
non_missing <- function(x) .Call(C_select, x, elementwise("logical_not", elementwise("isnan", x)))

mean.gpuArray <- function(x, trim = 0, na.rm = FALSE, ...) {
  result <- if (missing(trim)) .Call(C_quick_summary, "mean", x, na.rm)
  if (!is.null(result)) {
    return(result)
  }
  if (!is.numeric(trim) || length(trim) != 1L) abort("mean: 'trim' must be numeric of length one")
  if (trim > 0) {
    if (isTRUE(na.rm)) x <- non_missing(x)
    if (anyNA(x)) {
      return(NA_real_)
    }
    if (trim >= 0.5 && length(x)) {
      return(stats::median(x))
    }
    cut <- floor(length(x) * trim)
    x <- .Call(C_subarray, sorted(x), cut + 1, length(x) - 2 * cut)
  }
  total("mean", x, isTRUE(na.rm))
}

median.gpuArray <- function(x, na.rm = FALSE, ...) {
  x <- if (na.rm) non_missing(x) else x
  count <- length(x)
  if (count == 0L || !na.rm && anyNA(x)) {
    return(as.vector(NA, plain_type(x)))
  }
  if (is_complex(x)) {
    return(mean(fetched(.Call(C_subarray, sorted(x), (count + 1) %/% 2, 2 - count %% 2))))
  }
  # Of an odd count, the middle element keeps its type.
  fetched(.Call(C_quantiles, flattened(x), 0.5, if (count %% 2 == 1) 1L else 2L, FALSE))
}

quantile.gpuArray <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                              ...) {
  values <- .Call(
    C_quantiles, flattened(x), as.double(plain_numbers(plain(probs), "quantile")),
    checked_counts(type, "type"), checked_flag(na.rm, "na.rm")
  )
  structure(fetched(values), names = names(stats::quantile(0, plain(probs), names = names, ...)))
}

variance <- function(x, skip) {
  value <- if (length(x) > 1L) fetched(.Call(C_variance, x, skip)) else NA_real_
  if (!isTRUE(value > 0) && (if (skip) sum(!is.na(x)) < 2L else anyNA(x))) NA_real_ else value
}

setMethod("sd", "gpuArray", function(x, na.rm = FALSE) {
  sqrt(variance(x, checked_flag(na.rm, "na.rm")))
})

# Base R's methods do the formatting, and reach the numbers through the methods above.
summary.gpuArray <- function(object, ...) {
  if (!is.numeric(object)) {
    return(summary(plain(object), ...))
  }
  if (rank_of(object) != 2L) {
    return(summary.default(finish(flattened(object), object), ...))
  }
  columns <- lapply(seq_len(ncol(object)), function(j) object[, j])
  names(columns) <- names(as.data.frame(plain(object[0L, , drop = FALSE])))
  rows <- .set_row_names(nrow(object))
  summary.data.frame(structure(columns, class = "data.frame", row.names = rows), ...)
}
