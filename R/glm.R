# Generalised linear models by iteratively reweighted least squares (McCullagh and Nelder,
# "Generalized Linear Models", 1989, 2.5), with the results of stats' glm.fit().

glm.fit <- function(x, y, ...) {
  if (is_device(x) || is_device(y)) device_glm_fit(x, y, ...) else stats::glm.fit(x, y, ...)
}

device_glm_fit <- function(x, y, weights = NULL, start = NULL, etastart = NULL, mustart = NULL,
                           offset = NULL, family = stats::gaussian(), control = list(),
                           intercept = TRUE, singular.ok = TRUE) {
  if (NCOL(x) == 0L) {
    return(fetching_call(
      stats::glm.fit, x, y, weights, start, etastart, mustart, offset, family, control, intercept
    ))
  }
  model <- glm_model(x, y, weights, start, etastart, mustart, offset, family)
  control <- do.call(stats::glm.control, control)
  run <- iterate_glm(model, control, checked_flag(singular.ok, "singular.ok"))
  if (!run$converged) warn("glm.fit: algorithm did not converge")
  if (run$boundary) warn("glm.fit: algorithm stopped at boundary value")
  warn_of_extreme_means(run$at$mu, family$family)
  glm_result(model, run, family, intercept)
}

# The data on the device, as the family's `initialize` leaves it, and the first linear predictor.
glm_model <- function(x, y, weights, start, etastart, mustart, offset, family) {
  x <- device_matrix(x, first_device(list(x, y)), "glm.fit")
  if (is_complex(x)) abort("glm.fit: 'x' must be real, not complex", kind = "type")
  per_row <- function(values, name, otherwise = NULL) {
    if (is.null(values) && !is.null(otherwise)) {
      values <- filled(otherwise, nrow(x), x, if (is_single(x)) "float")
    }
    if (!is.null(values)) row_values(values, x, name, "glm.fit")
  }
  model <- list(
    x = x, family = device_family(family, x), start = if (is.null(etastart)) as.vector(start),
    offset = per_row(offset, "offset", 0), names = if (is.matrix(y)) rownames(y) else names(y)
  )
  if (!is.factor(y)) y <- if (NCOL(y) == 1L) per_row(y, "y") else on_device(y, x, "glm.fit")
  scope <- list2env(parent = topenv(), list(
    x = x, y = y, weights = per_row(weights, "weights", 1), nobs = nrow(x), nvars = ncol(x),
    start = start, etastart = etastart, mustart = mustart, offset = model$offset, family = family
  ))
  eval(family$initialize, scope)
  model$y <- per_row(scope$y, "y")
  model$weights <- per_row(scope$weights, "weights")
  model$trials <- scope$n
  model$eta <- if (!is.null(etastart)) {
    per_row(etastart, "etastart")
  } else if (is.null(start)) {
    model$family$linkfun(per_row(if (is.null(mustart)) scope$mustart else mustart, "mustart"))
  } else if (length(start) == ncol(x)) {
    linear_predictor(model, model$start)
  } else {
    abort("glm.fit: length of 'start' should equal ", ncol(x), ", but is ", length(start))
  }
  model
}

linear_predictor <- function(model, coefficients) {
  finish(flattened(model$x %*% coefficients), model$x) + model$offset
}

# The model at some coefficients, or at a linear predictor for which none are known.
glm_point <- function(model, coefficients, eta = linear_predictor(model, coefficients)) {
  family <- model$family
  mu <- family$linkinv(eta)
  list(
    coefficients = coefficients, eta = eta, mu = mu,
    deviance = sum(family$dev.resids(model$y, mu, model$weights)),
    is_valid = isTRUE(family$valideta(eta) && family$validmu(mu))
  )
}

# The weighted regression that leads on from a point. Rows that are not `used` are zeros. `response`
# is the working one, less what the point's coefficients explain.
working_problem <- function(model, at) {
  slope <- on_device(model$family$mu.eta(at$eta), at$eta, "glm.fit")
  used <- model$weights > 0 & slope != 0
  roots <- sqrt(model$weights * slope^2 / model$family$variance(at$mu))
  if (!isTRUE(all(is.finite(roots) | model$weights == 0))) {
    abort("glm.fit: NAs or 0s in V(mu), or NAs in d(mu)/d(eta). Look for extreme values.")
  }
  roots <- where(used, roots, 0)
  response <- (model$y - at$mu) / slope
  if (is.null(at$coefficients)) response <- response + at$eta - model$offset
  list(
    x = model$x * roots, response = where(used, response * roots, 0), used = used, roots = roots,
    origin = if (is.null(at$coefficients)) numeric(ncol(model$x)) else at$coefficients
  )
}

# Its coefficients by the normal equations, which cost a fraction of a QR, or NULL if the design is
# ill-conditioned. They give only the change, so the next step makes up for their error.
quick_solution <- function(problem) {
  gram <- crossprod(problem$x)
  norms <- sqrt(diag(gram, names = FALSE))
  # Squares of smaller numbers lose digits.
  if (!isTRUE(min(norms) > epsilon_of(gram)^2)) {
    return(NULL)
  }
  factor <- tryCatch(chol(gram / outer(norms, norms)), gpula_value_error = function(error) NULL)
  if (is.null(factor) || !isTRUE(rcond(factor, triangular = TRUE) > epsilon_of(gram)^0.25)) {
    return(NULL)
  }
  score <- crossprod(problem$x, problem$response) / norms
  change <- as.vector(backsolve(factor, backsolve(factor, score, transpose = TRUE)) / norms)
  if (all(is.finite(change))) stats::setNames(problem$origin + change, colnames(problem$x))
}

# The same by QR, with NA for aliased columns.
careful_solution <- function(problem, tol) {
  count <- sum(problem$used)
  if (count == 0L) abort("glm.fit: no observations informative: each has a weight or a slope of 0")
  data <- list(x = problem$x, y = problem$response + flattened(problem$x %*% problem$origin))
  if (count < length(problem$used)) data <- lapply(data, rows_of, problem$used)
  qr <- fit_qr(data$x, tol, "glm.fit")
  effects <- effects_of(qr, data$y, "glm.fit")
  list(qr = qr, effects = effects, coefficients = plain(coefficients_from(qr, effects)))
}

solution_of <- function(problem, tol, singular.ok) {
  coefficients <- quick_solution(problem)
  if (!is.null(coefficients)) {
    return(list(coefficients = coefficients))
  }
  found <- careful_solution(problem, tol)
  if (!singular.ok && anyNA(found$coefficients)) {
    abort("glm.fit: singular fit encountered: the rank is ", found$qr$rank, " of ", ncol(problem$x))
  }
  found
}

# What must hold of a point, by the end of the warning that is given if it does not.
step_checks <- list(
  " due to divergence" = function(at) is.finite(at$deviance),
  ": out of bounds" = function(at) at$is_valid
)

# Halves the step from `before` until the point passes a check.
stepped_back <- function(model, at, before, reason, most_halvings) {
  holds <- step_checks[[reason]]
  if (holds(at)) {
    return(at)
  }
  if (is.null(before)) {
    abort("glm.fit: no valid set of coefficients has been found: please supply starting values")
  }
  warn("step size truncated", reason)
  for (halving in seq_len(most_halvings)) {
    at <- glm_point(model, (at$coefficients + before) / 2)
    if (holds(at)) {
      return(c(at, was_halved = TRUE))
    }
  }
  abort("glm.fit: cannot correct step size in ", most_halvings, " halvings. Try another start.")
}

iterate_glm <- function(model, control, singular.ok) {
  at <- glm_point(model, model$start, model$eta)
  if (!at$is_valid) abort("glm.fit: cannot find valid starting values: please specify some")
  # Floats resolve neither stats' tolerance nor its default for convergence.
  tol <- if (is_single(at$eta)) usual_qr_tolerance(at$eta) else min(1e-07, control$epsilon / 1000)
  epsilon <- max(control$epsilon, if (is_single(at$eta)) 1e-06)
  boundary <- FALSE
  for (iteration in seq_len(control$maxit)) {
    before <- at
    problem <- working_problem(model, at)
    step <- solution_of(problem, tol, singular.ok)
    at <- glm_point(model, replace(step$coefficients, is.na(step$coefficients), 0))
    if (control$trace) cat("Deviance = ", at$deviance, " Iterations - ", iteration, "\n", sep = "")
    for (reason in names(step_checks)) {
      at <- stepped_back(model, at, before$coefficients, reason, control$maxit)
    }
    boundary <- isTRUE(at$was_halved) || boundary
    converged <- isTRUE(abs(at$deviance - before$deviance) < epsilon * (abs(at$deviance) + 0.1))
    if (converged) break
  }
  if (is.null(step$qr)) step <- careful_solution(problem, tol)
  step$weights <- problem$roots^2
  list(at = at, step = step, iterations = iteration, converged = converged, boundary = boundary)
}

warn_of_extreme_means <- function(mu, name) {
  near <- 10 * epsilon_of(mu)
  if (base::identical(name, "binomial") && any(mu < near | mu > 1 - near)) {
    warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
  }
  if (base::identical(name, "poisson") && any(mu < near)) {
    warn("glm.fit: fitted rates numerically 0 occurred")
  }
}

# The triangular factor, made square by rows of the identity if there were too few observations.
square_factor <- function(qr) {
  top <- plain(qr.R(qr))
  factor <- base::diag(ncol(top))
  factor[seq_len(nrow(top)), ] <- top
  `dimnames<-`(factor, list(colnames(top), colnames(top)))
}

glm_result <- function(model, run, family, intercept) {
  functions <- model$family
  at <- run$at
  qr <- run$step$qr
  y <- model$y
  weights <- model$weights
  named <- function(x) finish(x, model$x, as_labels(model$names))
  null_mean <- if (intercept) sum(weights * y) / sum(weights) else functions$linkinv(model$offset)
  count <- sum(weights != 0)
  list(
    coefficients = replace(at$coefficients, is.na(run$step$coefficients), NA),
    residuals = named((y - at$mu) / functions$mu.eta(at$eta)), fitted.values = named(at$mu),
    effects = `names<-`(run$step$effects, effect_names(colnames(model$x), qr)),
    R = square_factor(qr), rank = qr$rank, qr = qr, family = family,
    linear.predictors = named(at$eta), deviance = at$deviance,
    aic = functions$aic(y, model$trials, at$mu, weights, at$deviance) + 2 * qr$rank,
    null.deviance = sum(functions$dev.resids(y, null_mean, weights)), iter = run$iterations,
    weights = named(run$step$weights), prior.weights = named(weights),
    df.residual = count - qr$rank, df.null = count - as.integer(intercept), y = named(y),
    converged = run$converged, boundary = run$boundary
  )
}
