# Functions of stats that would begin by fetching their matrix.

mahalanobis <- function(x, center, cov, inverted = FALSE, ...) {
  if (!is_device(x)) {
    return(stats::mahalanobis(x, center, cov, inverted, ...))
  }
  if (!is.matrix(x)) x <- finish(as_row(x), x)
  if (!isFALSE(center)) x <- sweep(x, 2L, center)
  if (!inverted) cov <- solve(cov, ...)
  `names<-`(rowSums(x %*% cov * x), rownames(x))
}

cov.wt <- function(x, ...) if (is_device(x)) device_cov_wt(x, ...) else stats::cov.wt(x, ...)

device_cov_wt <- function(x, wt, cor = FALSE, center = TRUE, method = "unbiased") {
  if (!is.matrix(x)) abort("cov.wt: 'x' must be a matrix or a data frame, not a vector")
  if (!all(is.finite(x))) abort("cov.wt: 'x' must contain finite values only")
  shares <- 1 / nrow(x)
  if (!missing(wt)) {
    if (length(wt) != nrow(x)) {
      abort("cov.wt: length of 'wt' must equal the number of rows in 'x', which is ", nrow(x))
    }
    wt <- on_device(wt, x, "cov.wt")
    if (!isTRUE(min(wt) >= 0 && sum(wt) > 0)) {
      abort("cov.wt: weights must be non-negative and not all zero")
    }
    wt <- wt / sum(wt)
    shares <- finish(flattened(wt), x)
  }
  if (is.logical(center)) {
    center <- if (center) colSums(x * shares) else 0
  } else if (length(center) != ncol(x)) {
    abort("cov.wt: length of 'center' must equal the number of columns in 'x', which is ", ncol(x))
  }
  cov <- crossprod(sweep(x, 2L, center, check.margin = FALSE) * sqrt(shares))
  if (checked_choice(method[1L], "method", c("unbiased", "ML")) == "unbiased") {
    cov <- cov / (1 - if (missing(wt)) shares else sum(shares^2))
  }
  found <- list(cov = cov, center = center, n.obs = nrow(x))
  if (!missing(wt)) found$wt <- wt
  if (cor) {
    deviations <- sqrt(diag(cov, names = FALSE))
    found$cor <- sweep(cov / deviations, 2L, deviations, "/")
  }
  found
}

kmeans <- function(x, ...) if (is_device(x)) device_kmeans(x, ...) else stats::kmeans(x, ...)

# Hartigan and Wong's method and MacQueen's visit one row at a time, so a device can reach only a
# solution of the same kind. Data of up to so many values is quicker on the host anyway.
most_sequential_values <- 1e5

# Each of their iterations makes up to so many passes.
passes_per_iteration <- 50

device_kmeans <- function(x, centers, iter.max = 10L, nstart = 1L, algorithm = "Hartigan-Wong",
                          trace = FALSE) {
  if (missing(centers)) abort("kmeans: 'centers' must be a number or a matrix")
  algorithms <- c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")
  algorithm <- checked_choice(algorithm[1L], "algorithm", algorithms)
  is_sequential <- algorithm %in% c("Hartigan-Wong", "MacQueen")
  if (is_sequential && length(x) <= most_sequential_values) {
    fit <- fetching_call(stats::kmeans, x, centers, iter.max, nstart, algorithm, trace)
    fit$cluster <- returned_to(fit$cluster, x)
    return(fit)
  }
  x <- device_matrix(x, x, "kmeans")
  iter.max <- checked_counts(iter.max, "iter.max", lowest = 1)
  passes <- if (is_sequential) passes_per_iteration else 1
  best <- NULL
  for (start in kmeans_starts(x, centers, checked_counts(nstart, "nstart"))) {
    found <- kmeans_from(start, x, algorithm == "Hartigan-Wong", iter.max, passes)
    if (is.null(best) || sum(found$within) < sum(best$within)) best <- found
  }
  total <- sum(sweep(x, 2L, colMeans(x))^2)
  within <- best$within
  structure(class = "kmeans", list(
    cluster = finish(best$clusters, x, as_labels(rownames(x))),
    centers = plain(finish(best$centres, x, list(as.character(seq_along(within)), colnames(x)))),
    totss = total, withinss = within, tot.withinss = sum(within), betweenss = total - sum(within),
    size = best$sizes, iter = best$iter, ifault = best$fault
  ))
}

kmeans_from <- function(start, x, by_hartigan, most_iterations, passes_each) {
  found <- .Call(C_kmeans, x, start, by_hartigan, most_iterations * passes_each)
  found[c("within", "sizes")] <- lapply(found[c("within", "sizes")], fetched)
  found$iter <- if (nrow(start) == 1L) 1L else as.integer(ceiling(found$passes / passes_each))
  found$fault <- if (found$iter > most_iterations) 2L else if (by_hartigan) 0L
  if (any(found$sizes == 0L)) warn("empty cluster: try a better set of initial centers")
  if (found$iter > most_iterations) {
    unit <- ngettext(most_iterations, " iteration", " iterations")
    warn("did not converge in ", most_iterations, unit)
  }
  found
}

# A list of matrices of centres. Rows are picked as stats picks them, so a seed gives its starts.
kmeans_starts <- function(x, centers, count) {
  is_distinct <- function(rows) !anyDuplicated(plain(rows))
  if (length(centers) != 1L) {
    centers <- device_matrix(centers, x, "kmeans")
    if (!is_distinct(centers)) abort("kmeans: initial centers are not distinct")
    return(list(centers))
  }
  k <- checked_counts(plain(centers), "centers", lowest = 1)
  picked <- function(rows) {
    if (k > nrow(rows)) {
      abort("kmeans: more cluster centers than distinct data points: ", k, " for ", nrow(rows))
    }
    rows[sample.int(nrow(rows), k), , drop = FALSE]
  }
  if (count <= 1) {
    start <- picked(x)
    if (is_distinct(start)) {
      return(list(start))
    }
  }
  lapply(rep(list(unique(x)), max(count, 1)), picked)
}
