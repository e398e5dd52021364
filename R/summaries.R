# Summaries of a whole array, which are plain values.

# Base R adds and multiplies in a wider type, in which only the final result can overflow.
sum_without_overflow <- function(name, x, skip) {
  value <- fetched(reduced(name, x, NULL, skip))
  if (is.complex(value) || is_whole(x) || !(is.infinite(value) || is.nan(value))) {
    return(value)
  }
  fetched(reduced(name, x * 2^-64, NULL, skip)) * 2^64
}

product_without_overflow <- function(x, skip) {
  value <- fetched(reduced("prod", x, NULL, skip))
  if (is.complex(value) || is.finite(value) && value != 0 || is.na(value) && !is.nan(value)) {
    return(value)
  }
  (-1)^sum(x < 0, na.rm = TRUE) * 2^sum(log2(abs(x)), na.rm = skip)
}

# Empty if there is no value, so that base R gives its usual answer and warning.
extreme <- function(name, x, skip) {
  value <- fetched(reduced(name, x, NULL, skip))
  if (!is.finite(value) && (length(x) == 0L || skip && all(is.na(x)))) value[0L] else value
}

# Plain values that have the same summary as `x`.
partial_summary <- function(name, x, skip) {
  switch(name,
    sum = if (is_whole(x)) integer_sum(x, skip) else sum_without_overflow("sum", x, skip),
    prod = product_without_overflow(x, skip),
    range = c(extreme("min", x, skip), extreme("max", x, skip)),
    min = ,
    max = extreme(name, x, skip),
    as.vector(fetched(reduced(name, x, NULL, skip)), if (length(x)) plain_type(x) else "logical")
  )
}

integer_sum <- function(x, skip) {
  total <- .Call(C_exact_sum, x, skip)
  if (isTRUE(abs(total) > .Machine$integer.max)) total else as.integer(total)
}

setMethod("Summary", "gpuArray", function(x, ..., na.rm = FALSE) {
  skip <- checked_flag(na.rm, "na.rm")
  values <- list(x, ...)
  if (.Generic == "range" && "finite" %in% names(values)) {
    finite <- checked_flag(values$finite, "finite")
    values$finite <- NULL
    if (finite) values <- lapply(values, function(value) ifelse(is.finite(value), value, NA))
    skip <- skip || finite
  }
  name <- .Generic
  parts <- lapply(values, function(value) {
    if (is_device(value)) {
      return(partial_summary(name, value, skip))
    }
    if (skip) value[!is.na(value)] else value
  })
  do.call(name, parts)
})

sorted <- function(x) .Call(C_sort, flattened(x), FALSE)

# The flat elements that are neither NA nor NaN.
non_missing <- function(x) .Call(C_select, x, elementwise("logical_not", elementwise("isnan", x)))

mean.gpuArray <- function(x, trim = 0, na.rm = FALSE, ...) {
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
  sum_without_overflow("mean", x, isTRUE(na.rm))
}

median.gpuArray <- function(x, na.rm = FALSE, ...) {
  x <- if (na.rm) non_missing(x) else x
  count <- length(x)
  if (count == 0L || !na.rm && anyNA(x)) {
    return(as.vector(NA, plain_type(x)))
  }
  middle <- fetched(.Call(C_subarray, sorted(x), (count + 1) %/% 2, 2 - count %% 2))
  if (count %% 2 == 1) middle else mean(middle)
}

quantile.gpuArray <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                              ...) {
  x <- if (na.rm) non_missing(x) else x
  if (!na.rm && anyNA(x)) {
    abort("quantile: missing values and NaN's not allowed if 'na.rm' is FALSE")
  }
  count <- length(x)
  # Each type interpolates between neighbours, at the place that it gives for the ranks themselves.
  ranks <- if (type == 7 && count > 1L) c(1, count) else seq_len(count)
  place <- stats::quantile(ranks, probs, names = names, type = type, ...)
  ends <- fetched(elements_at(sorted(x), c(floor(place), ceiling(place))))
  low <- ends[seq_along(place)]
  high <- ends[-seq_along(place)]
  weight <- place - floor(place)
  between <- base::which(weight > 0 & low != high)
  if (type == 7 || length(between)) low[between] <- ((1 - weight) * low + weight * high)[between]
  structure(low, names = names(place))
}

variance <- function(x, skip) {
  count <- if (skip) sum(!is.na(x)) else length(x)
  if (count < 2L || !skip && anyNA(x)) NA_real_ else fetched(.Call(C_variance, x, skip))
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
