# Dropping the rows, or the elements, that hold NA or NaN.

# A bare logical vector, for a vector or a matrix.
incomplete_cases <- function(x) {
  if (rank_of(x) == 1L) {
    return(elementwise("isnan", x))
  }
  reduced("any", elementwise("isnan", x), 2L)
}

complete.cases <- function(...) {
  parts <- list(...)
  like <- first_device(parts)
  if (is.null(like)) {
    return(stats::complete.cases(...))
  }
  masks <- lapply(Filter(Negate(is.null), parts), function(x) {
    if (!is_device(x)) {
      return(uploaded(!stats::complete.cases(x), like))
    }
    incomplete_cases(if (rank_of(x) > 2L) flattened(x) else x)
  })
  sizes <- vapply(masks, length, 0)
  if (any(sizes != sizes[1L])) {
    abort("complete.cases: not all arguments have the same length, but ", toString(sizes))
  }
  finish(!Reduce(`|`, masks), like)
}

# Base R lists the rows in the order in which it meets their first missing value, column by column.
omitted_rows <- function(x) {
  rows <- .Call(C_which, incomplete_cases(x))
  if (rank_of(x) == 1L || length(rows) < 2L) {
    return(fetched(rows))
  }
  first_columns <- .Call(C_gather, reduced("argmax", elementwise("isnan", x), 2L), list(rows))
  fetched(rows)[base::order(fetched(first_columns))]
}

without_missing <- function(object, action) {
  rows <- if (rank_of(object) <= 2L && length(object)) omitted_rows(object)
  if (length(rows) == 0L) {
    return(object)
  }
  kept <- .Call(C_which, !incomplete_cases(object))
  result <- if (rank_of(object) == 1L) elements_at(object, kept) else object[kept, , drop = FALSE]
  if (rank_of(object) == 2L) rows <- as.double(rows)
  names(rows) <- labels_along(object, 1L)[rows]
  structure(result, na.action = structure(rows, class = action))
}

na.omit.gpuArray <- function(object, ...) without_missing(object, "omit")

na.exclude.gpuArray <- function(object, ...) without_missing(object, "exclude")

na.fail.gpuArray <- function(object, ...) {
  if (anyNA(object)) abort("missing values in object") else object
}
