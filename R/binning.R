# Values into bins. Base R lays out the bins from the data's range, and the device fills them.

setGeneric("tabulate")
setGeneric("findInterval")
setGeneric("IQR")

require_numeric <- function(x, operation, name = "x") {
  if (!is.numeric(x)) {
    abort(operation, ": '", name, "' must be numeric, not ", type_of(x), kind = "type")
  }
}

setMethod("tabulate", "gpuArray", function(bin, nbins = max(1L, bin, na.rm = TRUE)) {
  if (!is.numeric(bin)) {
    abort("tabulate: 'bin' must be numeric or a factor, not ", type_of(bin), kind = "type")
  }
  bin <- finish(converted(flattened(bin), "integer"), bin)
  # max() dispatches on its first argument.
  if (missing(nbins)) nbins <- max(bin, 1L, na.rm = TRUE)
  count <- checked_counts(plain(nbins), "nbins")
  if (count > .Machine$integer.max) abort("attempt to make a table with >= 2^31 elements")
  finish(.Call(C_tabulate, bin, count), bin)
})

find_interval <- function(x, vec, rightmost.closed, all.inside, left.open) {
  like <- first_device(list(x, vec))
  as_reals <- function(z) if (is_device(z)) flattened(z) else uploaded(as.double(z), like)
  values <- as_reals(x)
  edges <- as_reals(vec)
  count <- length(edges)
  if (!isFALSE(if (is_device(vec)) is.unsorted(vec) else is.unsorted(as.double(vec)))) {
    abort("findInterval: 'vec' must be sorted non-decreasingly and not contain NAs")
  }
  left_open <- checked_flag(left.open, "left.open")
  places <- .Call(C_find_interval, values, edges, left_open)
  if (checked_flag(all.inside, "all.inside") && count > 0L) {
    inside <- elementwise("where", elementwise("equal", places, count), count - 1L, places)
    places <- elementwise("where", elementwise("equal", places, 0L), 1L, inside)
  } else if (checked_flag(rightmost.closed, "rightmost.closed") && count > 0L) {
    end <- .Call(C_subarray, edges, if (left_open) 1 else count, 1)
    closed <- if (left_open) 1L else count - 1L
    places <- elementwise("where", elementwise("equal", values, end), closed, places)
  }
  where_x_is(elementwise("where", is.na(values), NA, places), x)
}

# Its arguments differ between versions of R.
set_binary_method("findInterval", as.function(c(
  formals(base::findInterval),
  quote(find_interval(x, vec, rightmost.closed, all.inside, left.open))
)))

is.unsorted.gpuArray <- function(x, na.rm = FALSE, strictly = FALSE) {
  if (is_complex(x)) {
    return(is.unsorted(fetched(x), na.rm, strictly))
  }
  values <- if (na.rm) non_missing(x) else flattened(x)
  count <- length(values)
  if (count < 2L) {
    return(FALSE)
  }
  earlier <- .Call(C_subarray, values, 1, count - 1)
  later <- .Call(C_subarray, values, 2, count - 1)
  if (anyNA(values)) NA else any(if (strictly) earlier >= later else earlier > later)
}

# As ?cut describes them: even pieces of the range, whose ends move out by a thousandth of it.
even_breaks <- function(limits, pieces) {
  width <- diff(limits)
  margin <- (if (width > 0) width else if (limits[1L] != 0) abs(limits[1L]) else 1) / 1000
  outer_limits <- limits + c(-margin, margin)
  span <- if (width > 0) limits else outer_limits
  replace(seq(span[1L], span[2L], length.out = pieces + 1L), c(1L, pieces + 1L), outer_limits)
}

cut.gpuArray <- function(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE, ...) {
  require_numeric(x, "cut")
  breaks <- plain(breaks)
  limits <- if (length(breaks) == 1L) range(x, na.rm = TRUE) else numeric()
  like <- cut(limits, breaks, plain(labels), include.lowest, right, ...)
  edges <- if (length(limits)) even_breaks(as.double(limits), as.integer(breaks)) else sort(breaks)
  codes <- .Call(C_bin_numbers, flattened(x), uploaded(as.double(edges), x), right, include.lowest)
  if (!is.factor(like)) {
    return(finish(codes, x))
  }
  if (nlevels(like) < length(edges) - 1L) {
    codes <- .Call(C_gather, uploaded(base::match(plain(labels), levels(like)), x), list(codes))
  }
  structure(fetched(codes), levels = levels(like), class = class(like))
}

setMethod("IQR", "gpuArray", function(x, na.rm = FALSE, type = 7) {
  diff(as.double(quantile(x, c(0.25, 0.75), na.rm = na.rm, names = FALSE, type = type)))
})

# The rules of ?nclass. Where the quartiles coincide, Freedman and Diaconis's looks further out.
class_counts <- list(
  sturges = function(x) ceiling(log2(length(x)) + 1),
  scott = function(x) classes_of_width(x, 3.5 * sd(x)),
  fd = function(x) {
    tails <- 2^-(2:9)
    ends <- quantile(signif(x * 1, 5), c(tails, 1 - tails), names = FALSE)
    widths <- (ends[-seq_along(tails)] - ends[seq_along(tails)]) / (1 - 2 * tails)
    classes_of_width(x, if (any(widths > 0)) widths[widths > 0][1L] else 3.5 * sd(x))
  }
)

# `width` is yet to be divided by the cube root of the count.
classes_of_width <- function(x, width) {
  if (width > 0) max(1, ceiling(diff(as.double(range(x))) / width * length(x)^(1 / 3))) else 1
}

# What hist()'s `breaks` says of `x`, in a form that says the same of any data.
breaks_for <- function(x, breaks) {
  if (is.character(breaks)) {
    rule <- checked_choice(tolower(breaks), "breaks", c(names(class_counts), "freedman-diaconis"))
    breaks <- class_counts[[if (rule == "freedman-diaconis") "fd" else rule]]
  }
  if (!is.function(breaks)) {
    return(plain(breaks))
  }
  found <- plain(breaks(x))
  function(x) found
}

# The inner breaks, moved so that values which miss them only by rounding count as on them.
tolerant_edges <- function(breaks, limits, right, fuzz) {
  widths <- diff(breaks)
  unit <- if (length(widths) > 4L) {
    stats::median(widths)
  } else if (length(widths) > 2L) {
    min(widths[widths > 0])
  } else {
    diff(limits)
  }
  inner <- breaks[-c(1L, length(breaks))] + fuzz * if (right) unit else -unit
  c(min(breaks, inner, limits), inner, max(breaks, inner, limits))
}

hist.gpuArray <- function(x, breaks = "Sturges", freq = NULL, probability = !freq,
                          include.lowest = TRUE, right = TRUE, fuzz = 1e-7, ..., plot = TRUE,
                          nclass = NULL, warn.unused = TRUE) {
  name <- deparse1(substitute(x))
  require_numeric(x, "hist")
  if (missing(breaks) && length(nclass) == 1L) breaks <- nclass
  values <- finish(flattened(x), x)
  limits <- if (length(values)) as.double(range(values)) else numeric()
  if (!all(is.finite(limits))) {
    values <- finish(.Call(C_select, values, is.finite(values)), x)
    limits <- if (length(values)) as.double(range(values)) else numeric()
  }
  laid_out <- function(...) {
    graphics::hist.default(
      limits, breaks_for(values, breaks), ...,
      include.lowest = include.lowest, right = right, fuzz = fuzz, plot = FALSE
    )
  }
  result <- if (plot || !warn.unused) laid_out() else laid_out(...)
  edges <- uploaded(tolerant_edges(as.double(result$breaks), limits, right, fuzz), x)
  result$counts <- fetched(.Call(C_histogram, values, edges, right))
  result$density <- result$counts / (length(values) * diff(as.double(result$breaks)))
  result$xname <- name
  if (!plot) {
    return(result)
  }
  if (is.null(freq)) freq <- if (missing(probability)) result$equidist else !probability
  graphics::plot(result, freq = freq, ...)
  invisible(result)
}
