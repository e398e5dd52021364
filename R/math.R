# The last two are in the defaults of ts() and qr.X(), whose generics copy them.
utils::globalVariables(c(".Generic", "nseries", "R"))

cumulative <- function(name, x) {
  finish(.Call(C_scan, name, flattened(x)), x, as_labels(names(x)))
}

setMethod("Math", "gpuArray", function(x) {
  if (startsWith(.Generic, "cum")) {
    return(cumulative(substring(.Generic, 4L), x))
  }
  result <- .Call(C_unary, if (.Generic == "ceiling") "ceil" else .Generic, x)
  # Whether these functions keep integers as integers depends on R's version, so base R is asked.
  is_widened <- !is.double(result) && is_whole(result) &&
    is.double(match.fun(.Generic)(vector(type_of(x), 1L)))
  if (is_widened) result * 1 else result
})

setMethod("log", "gpuArray", function(x, ...) {
  if (...length() == 0L) {
    return(.Call(C_unary, "log", x))
  }
  base <- list(...)
  if (length(base) > 1L) abort("log takes one base, not ", length(base))
  if (is.null(base[[1L]])) {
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
  if (type_of(x) == "float" && deviceOf(x)$has_double) {
    result <- match.fun(.Generic)(finish(converted(x, "double"), x, labels_of(x)), digits)
    return(finish(converted(result, "float"), x, labels_of(result)))
  }
  result <- suppressWarnings(binary(.Generic, x, digits), "gpula_warning")
  if (is_whole(x)) {
    probe <- match.fun(.Generic)(vector(type_of(x), 1L), plain(digits[1L]))
    if (is.integer(probe)) result <- finish(converted(result, "integer"), x, labels_of(result))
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
  finish(result, z, labels_of(z))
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
