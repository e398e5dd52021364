# Work on plain matrices and files that need not fit the device.

matrixFile <- function(path, nrow, ncol, type = "double", offset = 0) {
  structure(class = "matrixFile", list(
    path = normalizePath(checked_text(path, "path"), mustWork = FALSE),
    extent = c(checked_counts(nrow, "nrow"), checked_counts(ncol, "ncol")),
    type = checked_choice(type, "type", c("double", "float", "integer")),
    offset = checked_counts(offset, "offset")
  ))
}

# What src/streamed.cpp takes for a matrix.
row_source <- function(x, operation) {
  if (inherits(x, "matrixFile")) {
    return(unclass(x))
  }
  if (is_device(x) || length(dim(x)) > 2L) {
    abort(operation, " takes plain matrices, vectors and matrixFile()s, not ", describe_value(x))
  }
  x <- plain_numbers(x, operation)
  list(values = x, extent = c(NROW(x), NCOL(x)), names = if (is.matrix(x)) colnames(x))
}

gpuStreamCrossprod <- function(x, y = NULL, device = NULL) {
  x <- row_source(x, "gpuStreamCrossprod")
  if (!is.null(y)) y <- row_source(y, "gpuStreamCrossprod")
  labels <- labels_if_any(list(x$names, (if (is.null(y)) x else y)$names))
  finish(.Call(C_streamed_crossprod, x, y, selector(device)), labels = labels, family = "gpu")
}

gpuStreamCov <- function(x, device = NULL) {
  x <- row_source(x, "gpuStreamCov")
  labels <- labels_if_any(list(x$names, x$names))
  finish(.Call(C_streamed_covariance, x, selector(device)), labels = labels, family = "gpu")
}

gpuStreamLmFit <- function(x, y, tol = NULL, device = NULL) {
  x <- row_source(x, "gpuStreamLmFit")
  y <- row_source(y, "gpuStreamLmFit")
  r <- finish(.Call(C_streamed_triangular_factor, x, y, selector(device)), family = "gpu")
  part <- function(side, before) {
    `colnames<-`(r[, before + seq_len(side$extent[2L]), drop = FALSE], side$names)
  }
  fit <- gpuLmFit(part(x, 0), part(y, x$extent[2L]), tol = tol)
  squares <- fit$residuals^2
  list(
    coefficients = fit$coefficients, rank = fit$rank, qr = fit$qr,
    deviance = if (is.matrix(squares)) colSums(squares)[] else sum(squares),
    df.residual = x$extent[1L] - fit$rank
  )
}
