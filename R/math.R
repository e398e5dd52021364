utils::globalVariables(".Generic")

# Whether these functions keep integers as integers depends on R's version, so base R is asked.
typed_as_in_base <- function(x, base_result) {
  if (is_whole(x) && is.double(base_result)) elementwise("multiply", x, 1) else x
}

cumulative <- function(name, x) {
  finish(.Call(C_scan, name, flattened(x)), x, as_labels(names(x)))
}

setMethod("Math", "gpuArray", function(x) {
  if (startsWith(.Generic, "cum")) {
    return(cumulative(substring(.Generic, 4L), x))
  }
  result <- elementwise(if (.Generic == "ceiling") "ceil" else .Generic, x)
  if (is_whole(result)) result <- typed_as_in_base(result, match.fun(.Generic)(vector(x@type, 1L)))
  finish(result, x, x@labels)
})

setMethod("log", "gpuArray", function(x, ...) {
  base <- list(...)
  if (length(base) > 1L) abort("log takes one base, not ", length(base))
  if (length(base) == 0L || is.null(base[[1L]])) {
    return(unary("log", x))
  }
  base <- base[[1L]]
  if (!is_device(base) && length(base) == 1L && base %in% c(2, 10)) {
    return(unary(paste0("log", base), x))
  }
  unary("log", x) / log(base)
})

setMethod("Math2", "gpuArray", function(x, digits) {
  if (missing(digits)) digits <- if (.Generic == "round") 0 else 6
  if (is_complex(x) && .Generic == "round") {
    return(round(Re(x), digits) + 1i * round(Im(x), digits))
  }
  # Base R settles a tie by which neighbour is nearer in double.
  if (x@type == "float" && deviceOf(x)$has_double) {
    result <- match.fun(.Generic)(finish(converted(x, "double"), x, x@labels), digits)
    return(finish(converted(result, "float"), x, result@labels))
  }
  result <- suppressWarnings(binary(.Generic, x, digits), "gpula_warning")
  if (is_whole(x)) {
    probe <- match.fun(.Generic)(vector(x@type, 1L), plain(digits[1L]))
    if (is.integer(probe)) result <- finish(converted(result, "integer"), x, result@labels)
  }
  result
})

setMethod("Complex", "gpuArray", function(z) {
  values <- if (is_whole(z)) elementwise("multiply", z, 1) else z
  result <- switch(.Generic,
    Re = elementwise("real", values),
    Im = elementwise("imag", values),
    Mod = elementwise("abs", values),
    Conj = elementwise("conj", values),
    Arg = elementwise("atan2", elementwise("imag", values), elementwise("real", values))
  )
  finish(result, z, z@labels)
})

diff.gpuArray <- function(x, lag = 1L, differences = 1L, ...) {
  lag <- checked_counts(lag, "lag", lowest = 1)
  differences <- checked_counts(differences, "differences", lowest = 1)
  if (lag * differences >= NROW(x)) {
    return(x[0L])
  }
  for (i in seq_len(differences)) x <- utils::tail(x, -lag, keepnums = FALSE) - utils::head(x, -lag)
  x
}
