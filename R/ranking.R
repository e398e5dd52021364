# Ranks, and the search for equal values.

setGeneric("rank")

# In the order of the core's Ties.
tie_rules <- c("average", "min", "max", "first", "last")

# Bare ranks down each column, with missing values last.
ranked <- function(x, ties) {
  if (ties != "random") {
    return(.Call(C_ranks, x, base::match(ties, tie_rules) - 1L))
  }
  # Base R draws a number for each value that is not missing.
  draws <- numeric(length(x))
  is_present <- fetched(!is.na(x))
  draws[is_present] <- stats::runif(sum(is_present))
  .Call(C_order, ordering(list(x, draws), TRUE, FALSE), FALSE)
}

setMethod("rank", "gpuArray", function(x, na.last = TRUE,
                                       ties.method = c(
                                         "average", "first", "last", "random", "max", "min"
                                       )) {
  ties <- checked_choice(ties.method[1L], "ties.method", c(tie_rules, "random"))
  x <- finish(flattened(x), x, as_labels(names(x)))
  if (is.na(na.last) && anyNA(x)) x <- elements_at(x, .Call(C_which, !is.na(x)))
  ranks <- ranked(x, ties)
  if (base::identical(na.last, "keep")) {
    ranks <- elementwise("where", is.na(x), NA, ranks)
  } else if (!is.na(na.last) && !checked_flag(na.last, "na.last")) {
    missing <- sum(is.na(x))
    ranks <- elementwise("add", ranks, elementwise("where", is.na(x), missing - length(x), missing))
  }
  finish(ranks, x, labels_of(x))
})

# Whether match() compares the values as numbers, and not as text or by a class's own method.
is_matched_as_numbers <- function(x) {
  is_device(x) || is.null(x) || !is.object(x) && holds_numbers(x)
}

# Bare positions, or NA.
matched <- function(x, table) {
  like <- first_device(list(x, table))
  .Call(C_match, flattened(on_device(x, like, "match")), flattened(on_device(table, like, "match")))
}

# A result that is as long as a plain `x` is plain too.
where_x_is <- function(result, x) if (is_device(x)) finish(result, x) else fetched(result)

# As generics, match() and %in% would take three times as long for plain objects.
match <- function(x, table, nomatch = NA_integer_, incomparables = NULL) {
  if (!is.object(x) && !is.object(table)) {
    base::match(x, table, nomatch, incomparables)
  } else if (is_device(x) || is_device(table)) {
    device_match(x, table, nomatch, incomparables)
  } else {
    function_beneath("match")(x, table, nomatch = nomatch, incomparables = incomparables)
  }
}

`%in%` <- function(x, table) {
  if (!is.object(x) && !is.object(table)) {
    base::match(x, table, 0L) > 0L
  } else if (!is_device(x) && !is_device(table)) {
    function_beneath("%in%")(x, table)
  } else if (is_matched_as_numbers(x) && is_matched_as_numbers(table)) {
    where_x_is(!is.na(matched(x, table)), x)
  } else {
    base::match(plain(x), plain(table), 0L) > 0L
  }
}

# What `name` would mean without gpula, since other packages have versions for their own classes.
function_beneath <- function(name) {
  place <- base::match("package:gpula", search())
  get(name, if (is.na(place)) baseenv() else place + 1L, mode = "function")
}

device_match <- function(x, table, nomatch, incomparables) {
  if (!all(vapply(list(x, table, incomparables), is_matched_as_numbers, NA))) {
    return(base::match(plain(x), plain(table), nomatch, plain(incomparables)))
  }
  positions <- matched(x, table)
  if (length(incomparables) && !isFALSE(incomparables)) {
    like <- first_device(list(x, table))
    is_comparable <- is.na(matched(on_device(x, like, "match"), incomparables))
    positions <- elementwise("where", is_comparable, positions, NA)
  }
  nomatch <- as.integer(nomatch)[1L]
  if (!is.na(nomatch)) positions <- elementwise("where", is.na(positions), nomatch, positions)
  where_x_is(positions, x)
}

# A bare vector with the elements of `x`, or a matrix with a row for each slice along `margin`.
items_of <- function(x, margin) {
  extent <- extent_of(x)
  if (length(extent) == 1L || base::identical(as.double(margin), 0)) {
    return(flattened(x))
  }
  if (!is.numeric(margin) || anyDuplicated(margin) || !all(margin %in% seq_along(extent))) {
    abort("MARGIN = ", toString(margin), " is invalid for dim = ", describe_extent(extent))
  }
  arranged <- .Call(C_permute, x, c(margin, seq_along(extent)[-margin]) - 1L)
  reshaped(arranged, c(prod(extent[margin]), prod(extent[-margin])))
}

# Bare, and TRUE for each item that equals an earlier one, or else a later one.
repeats <- function(x, incomparables, margin, from_last) {
  items <- items_of(x, margin)
  found <- if (checked_flag(from_last, "fromLast")) {
    .Call(C_flip, .Call(C_duplicated, .Call(C_flip, items, 0L)), 0L)
  } else {
    .Call(C_duplicated, items)
  }
  if (!length(incomparables) || isFALSE(incomparables)) {
    return(found)
  }
  if (rank_of(x) > 1L) abort("argument 'incomparables != FALSE' is not used (yet)")
  found & is.na(matched(x, as.vector(incomparables, plain_type(x))))
}

duplicated.gpuArray <- function(x, incomparables = FALSE, fromLast = FALSE, ..., MARGIN = 1L) {
  if (rank_of(x) > 1L && length(x) == 0L) {
    return(duplicated(plain(x), incomparables, fromLast = fromLast, MARGIN = MARGIN))
  }
  found <- repeats(x, incomparables, MARGIN, fromLast)
  if (rank_of(x) == 1L) {
    finish(found, x)
  } else if (length(found) == length(x)) {
    finish(reshaped(found, extent_of(x)), x, labels_of(x))
  } else {
    base::array(fetched(found), dim(x)[MARGIN], dimnames(x)[MARGIN])
  }
}

anyDuplicated.gpuArray <- function(x, incomparables = FALSE, fromLast = FALSE, ..., MARGIN = 1L) {
  if (length(x) == 0L) {
    return(anyDuplicated(plain(x), incomparables, fromLast = fromLast, MARGIN = MARGIN))
  }
  places <- .Call(C_which, repeats(x, incomparables, MARGIN, fromLast))
  if (length(places)) fetched(reduced(if (fromLast) "max" else "min", places)) else 0L
}

unique.gpuArray <- function(x, incomparables = FALSE, fromLast = FALSE, ..., MARGIN = 1L) {
  if (rank_of(x) == 1L) {
    return(finish(.Call(C_select, x, !repeats(x, incomparables, 1L, fromLast)), x))
  }
  if (length(x) == 0L || length(MARGIN) != 1L || MARGIN == 0) {
    return(unique(plain(x), incomparables, fromLast = fromLast, MARGIN = MARGIN))
  }
  positions <- lapply(extent_of(x), seq_len)
  positions[[MARGIN]] <- .Call(C_which, !repeats(x, incomparables, MARGIN, fromLast))
  finish(subarray_at(x, positions), x, labels_at(labels_of(x), positions))
}
