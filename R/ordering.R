# Numbers that sort as the plain `key` does, also on a device that would round doubles.
sort_key <- function(key, like) {
  if (is_packed(key)) plain_numbers(key, "order")
  values <- plain_numbers(as.vector(xtfrm(key)), "order")
  if (is.double(values) && !deviceOf(like)$has_double) match(values, sort(values)) else values
}

# Stable sorts by each key in turn, from the least significant.
ordering <- function(keys, na.last, decreasing) {
  like <- first_device(keys)
  keys <- lapply(keys, function(key) {
    flattened(if (is_device(key)) key else uploaded(sort_key(key, like), like))
  })
  sizes <- vapply(keys, length, 0)
  if (any(sizes != sizes[1L])) abort("order: argument lengths differ: ", toString(sizes))
  decreasing <- rep_len(vapply(decreasing, checked_flag, NA, "decreasing"), length(keys))
  positions <- NULL
  in_order <- function(x) if (is.null(positions)) x else .Call(C_gather, x, list(positions))
  for (i in rev(seq_along(keys))) {
    positions <- in_order_of(positions, .Call(C_order, in_order(keys[[i]]), decreasing[i]))
    if (isFALSE(na.last)) {
      positions <- in_order_of(positions, .Call(C_order, is.na(in_order(keys[[i]])), TRUE))
    }
  }
  if (is.na(na.last)) {
    incomplete <- Reduce(`|`, lapply(keys, is.na))
    positions <- .Call(C_select, positions, !in_order(incomplete))
  }
  finish(positions, like)
}

in_order_of <- function(positions, order) {
  if (is.null(positions)) order else .Call(C_gather, positions, list(order))
}

order <- function(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix")) {
  if (is.null(first_device(list(...)))) {
    return(base::order(..., na.last = na.last, decreasing = decreasing, method = method))
  }
  ordering(list(...), as.logical(na.last), decreasing)
}

sort.gpuArray <- function(x, decreasing = FALSE, na.last = NA, index.return = FALSE, ...) {
  decreasing <- checked_flag(decreasing, "decreasing")
  if (index.return) {
    if (is.na(na.last)) x <- elements_at(x, .Call(C_which, !is.na(x)))
    positions <- ordering(list(x), na.last, decreasing)
    return(list(x = elements_at(x, positions), ix = positions))
  }
  if (!is.null(names(x)) || isFALSE(na.last)) {
    return(elements_at(x, ordering(list(x), na.last, decreasing)))
  }
  values <- if (is.na(na.last) && anyNA(x)) non_missing(x) else flattened(x)
  finish(.Call(C_sort, values, decreasing), x)
}
