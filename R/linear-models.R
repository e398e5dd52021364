# Least squares, with the results of stats' lm.fit() and lm.wfit().

lm.fit <- function(x, y, ...) {
  if (is_device(x) || is_device(y)) device_lm_fit(x, y, ...) else stats::lm.fit(x, y, ...)
}

lm.wfit <- function(x, y, w, ...) {
  if (is_device(x) || is_device(y) || is_device(w)) {
    return(device_lm_wfit(x, y, w, ...))
  }
  stats::lm.wfit(x, y, w, ...)
}

gpuLmFit <- function(x, y, offset = NULL, tol = NULL, singular.ok = TRUE) {
  data <- regression_data(x, y, first_device(list(x, y)), "gpuLmFit")
  least_squares(data, offset, tol, singular.ok, "gpuLmFit")
}

# The design and the response on the device of `like`. A response of one column becomes a vector.
regression_data <- function(x, y, like, operation) {
  if (length(dim(x)) != 2L) abort(operation, ": 'x' must be a matrix, not ", describe_value(x))
  if (nrow(x) == 0L) abort(operation, ": 0 (non-NA) cases")
  if (NROW(y) != nrow(x)) {
    abort(
      operation, ": incompatible dimensions: 'x' and 'y' must have the same number of rows, not ",
      nrow(x), " and ", NROW(y)
    )
  }
  assign <- attr(x, "assign")
  x <- if (is.null(like)) gpuMatrix(x) else on_device(x, like, operation)
  y <- on_device(y, x, operation)
  if (any_complex(x, y)) abort(operation, ": 'x' and 'y' must be real, not complex", kind = "type")
  if (is.matrix(y) && ncol(y) == 1L) y <- finish(flattened(y), y, as_labels(rownames(y)))
  list(x = x, y = y, assign = assign)
}

require_finite <- function(x, name, operation) {
  if (!all(is.finite(x))) {
    abort(operation, ": NA/NaN/Inf in '", name, "'. Remove or replace those values.")
  }
}

require_qr_method <- function(method, operation, ...) {
  if (!base::identical(method, "qr")) {
    warn(operation, ": method = '", method, "' is not supported. Using 'qr'")
  }
  for (name in ...names()) warn(operation, ": extra argument '", name, "' will be disregarded")
}

rows_of <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]

# The QR factorisation as the fits of stats hold it.
fit_qr <- function(x, tol, operation) {
  require_finite(x, "x", operation)
  if (is.null(tol)) tol <- usual_qr_tolerance(x)
  qr <- qr(x, tol = tol)
  structure(c(qr[c("qr", "qraux", "pivot")], tol = tol, qr["rank"]), class = class(qr))
}

effect_names <- function(terms, qr) {
  c(terms[qr$pivot[seq_len(qr$rank)]], character(nrow(qr$qr) - qr$rank))
}

least_squares <- function(data, offset, tol, singular.ok, operation) {
  x <- data$x
  y <- data$y
  qr <- fit_qr(x, tol, operation)
  if (!checked_flag(singular.ok, "singular.ok") && qr$rank < ncol(x)) {
    abort(operation, ": singular fit encountered: the rank is ", qr$rank, " of ", ncol(x))
  }
  effects <- effects_of(qr, if (is.null(offset)) y else y - c(offset), operation)
  residuals <- projection(qr, effects, qr$rank, FALSE)
  coefficients <- plain(coefficients_from(qr, effects))

  terms <- if (is.null(colnames(x))) sprintf("x%d", seq_len(ncol(x))) else colnames(x)
  if (is.matrix(y)) {
    dimnames(coefficients) <- list(terms, colnames(y))
    dimnames(effects) <- list(effect_names(terms, qr), colnames(y))
  } else {
    names(coefficients) <- terms
    names(effects) <- effect_names(terms, qr)
  }
  list(
    coefficients = coefficients, residuals = residuals, effects = effects, rank = qr$rank,
    fitted.values = y - residuals, assign = data$assign, qr = qr, df.residual = nrow(x) - qr$rank
  )
}

device_lm_fit <- function(x, y, offset = NULL, method = "qr", tol = NULL, singular.ok = TRUE, ...) {
  if (NCOL(x) == 0L) {
    return(fetching_call(stats::lm.fit, x, y, offset))
  }
  require_qr_method(method, "lm.fit", ...)
  data <- regression_data(x, y, first_device(list(x, y)), "lm.fit")
  least_squares(data, offset, tol, singular.ok, "lm.fit")
}

# One for each row, as a bare vector.
row_values <- function(values, x, name, operation) {
  if (length(values) != nrow(x)) {
    abort(
      operation, ": incompatible dimensions: '", name, "' has ", length(values), " values for ",
      nrow(x), " rows"
    )
  }
  finish(flattened(on_device(values, x, operation)), x)
}

device_lm_wfit <- function(x, y, w, offset = NULL, method = "qr", tol = NULL,
                           singular.ok = TRUE, ...) {
  if (NCOL(x) == 0L) {
    return(fetching_call(stats::lm.wfit, x, y, w, offset))
  }
  require_qr_method(method, "lm.wfit", ...)
  data <- regression_data(x, y, first_device(list(x, y, w)), "lm.wfit")
  roots <- row_values(w, data$x, "w", "lm.wfit")
  least <- min(roots)
  if (!isTRUE(least >= 0)) abort("lm.wfit: missing or negative weights not allowed")
  roots <- sqrt(roots)
  target <- if (is.null(offset)) data$y else data$y - c(offset)
  scaled <- list(x = data$x * roots, y = target * roots)
  if (least == 0) {
    used <- roots > 0
    if (!any(used)) {
      return(fetching_call(stats::lm.wfit, x, y, w, offset))
    }
    scaled <- lapply(scaled, rows_of, used)
    roots <- roots[used]
  }
  fit <- least_squares(scaled, NULL, tol, singular.ok, "lm.wfit")
  residuals <- fit$residuals / roots
  if (least == 0) {
    # Rows of no weight have no say in the fit, but get its residuals.
    everywhere <- target - c(data$x %*% replace(fit$coefficients, is.na(fit$coefficients), 0))
    if (is.matrix(target)) everywhere[used, ] <- residuals else everywhere[used] <- residuals
    residuals <- everywhere
  }
  list(
    coefficients = fit$coefficients, residuals = residuals, fitted.values = data$y - residuals,
    effects = fit$effects, weights = w, rank = fit$rank, assign = data$assign, qr = fit$qr,
    df.residual = fit$df.residual
  )
}
