location <- function(x) if (is_stored(x)) "on the host" else paste("on", deviceOf(x)$id)

headline <- function(x) {
  shape <- c("Vector", "Matrix", "Array")[min(rank_of(x), 3L)]
  sprintf(
    "<%s%s> %s %s %s", family_of(x), shape, describe_extent(extent_of(x)), type_of(x), location(x)
  )
}

# Only this much is downloaded.
corner <- function(x, counts) {
  counts <- base::pmin(extent_of(x), counts)
  labels <- Map(
    function(names, count) names[seq_len(count)], labels_of(x), counts[seq_along(labels_of(x))]
  )
  values <- fetched(x, counts)
  if (rank_of(x) > 1L) {
    return(array(values, counts, if (length(labels)) labels))
  }
  structure(values, names = if (length(labels)) labels[[1L]])
}

print.gpuArray <- function(x, ..., n = NULL, width = NULL) {
  if (!is_device_type(x)) {
    return(print(plain(x), ...))
  }
  n <- if (is.null(n)) if (rank_of(x) == 1L) 20 else 6 else checked_counts(n, "n")
  width <- if (is.null(width)) 6 else checked_counts(width, "width")
  shown <- corner(x, c(n, width, rep(2, rank_of(x)))[seq_along(extent_of(x))])
  cat(headline(x), "\n", sep = "")
  print(shown, ...)
  if (length(shown) < length(x)) {
    part <- if (rank_of(x) == 1L) length(shown) else dim(shown)
    cat("(the first ", describe_extent(part), "; x[] fetches all)\n", sep = "")
  }
  invisible(x)
}

setMethod("show", "gpuArray", function(object) print.gpuArray(object))

str.gpuArray <- function(object, digits.d = 3L, ...) {
  extent <- extent_of(object)
  leading <- ceiling(5 / base::pmax(cumprod(c(1, extent[-length(extent)])), 1))
  values <- utils::head(fetched(object, leading), 5L)
  kind <- c(
    logical = "logi", integer = "int", float = "flt", double = "num", fcomplex = "cplx",
    dcomplex = "cplx"
  )[[type_of(object)]]
  ranges <- paste0(
    "1:", format(extent_of(object), scientific = FALSE, trim = TRUE), collapse = ", "
  )
  cat(
    "", kind, paste0("[", ranges, "]"), paste0(location(object), ":"),
    vapply(values, format, "", digits = digits.d), if (length(values) < length(object)) "...", "\n"
  )
}
