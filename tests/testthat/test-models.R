# Linear models, GLMs and multivariate statistics against those of stats.

everything <- nzchar(Sys.getenv("GPULA_TEST_ALL"))

regression <- local({
  set.seed(1)
  x <- cbind(one = 1, a = rnorm(61), b = rnorm(61))
  eta <- drop(x %*% c(0.3, 0.5, -0.4))
  responses <- list(
    y = stats::setNames(eta + rnorm(61), paste0("r", 1:61)), m = matrix(rnorm(305), 61),
    b = rbinom(61, 1, plogis(eta)), n = rpois(61, exp(eta)), g = rgamma(61, 5, 5 / exp(eta)),
    w = runif(61), z = rep_len(c(1, 0, 2), 61), o = rnorm(61) / 4
  )
  inputs <- c(list(x = x, a = cbind(x[, 1:2], twice = 2 * x[, 2], b = x[, 3])), responses)
  c(inputs, stats::setNames(inputs, toupper(names(inputs))))
})

# Of an aliased fit, only these parts are free of rounding's choices.
firm <- function(fit) fit[setdiff(names(fit), c("qr", "effects", "R", "family"))]

whole <- function(fit) {
  fit$qr <- unclass(fit$qr)[c("qr", "qraux", "pivot", "rank")]
  fit[names(fit) != "family"]
}

# compare_cases() looks for functions here.
regression[c("firm", "whole")] <- c(firm, whole)

test_that("lm.fit and lm.wfit give stats' lists", {
  expect_as_base_r_on(regression, alist(whole(lm.fit(X, Y)), whole(lm.wfit(X, Y, W))))
  on_device <- lapply(regression[c("x", "y", "w")], to_device, real_type)
  expect_lt(counted(do.call(lm.wfit, on_device))$bytes_downloaded, 300)
  skip_if_not(everything, "a wide sweep")
  expect_as_base_r_on(regression, alist(
    whole(lm.fit(x, M)), firm(lm.fit(A, y, offset = o)),
    whole(lm.wfit(x, y, Z, O)), firm(lm.wfit(A, M, z)),
    lm.fit(A, Y, singular.ok = FALSE), lm.wfit(X, Y, -W), lm.fit(X, Y[-1]), lm.fit(X / 0, Y),
    lm.fit(X[, 0], Y)
  ))
})

test_that("qr.resid and its kin take either operand on the device", {
  functions <- c("qr.resid", "qr.fitted", "qr.coef", "qr.qty", "qr.qy", "qr.solve")
  expect_as_base_r_on(regression, c(
    for_each_function(functions, f(qr(x), M), f(qr(x), Y), f(qr(X), m)),
    alist(
      qr.resid(qr(a), M), qr.coef(qr(x, LAPACK = TRUE), Y), qr.X(qr(A)), qr.X(qr(X), TRUE),
      is.qr(qr(X)), base::qr.resid(qr(X), y)
    )
  ))
  m <- gpuMatrix(regression$m)
  expect_lt(counted(qr.resid(qr(regression$x), m))$bytes_downloaded, 50)
})

test_that("glm.fit gives stats' list", {
  skip_without_double()
  expect_as_base_r_on(regression, alist(whole(glm.fit(X, B, family = binomial()))), 1e-9)
  expect_error(glm.fit(gpuMatrix(regression$x), regression$n, family = binomial()), "0 <= y <= 1")
})

test_that("so it does for every family, and from any start", {
  skip_without_double()
  skip_if_not(everything, "a wide sweep")
  expect_as_base_r_on(regression, tolerance = 1e-9, alist(
    firm(glm.fit(A, b, z, offset = o, family = binomial())),
    whole(glm.fit(X, B, z, family = binomial(), control = list(maxit = 2))),
    firm(glm.fit(cbind(X, X[, 2] + O / 1e4), B, family = binomial()))[-1L],
    whole(glm.fit(X, Y)), whole(glm.fit(unname(X), N, W, family = poisson(), intercept = FALSE)),
    whole(glm.fit(X, B, family = binomial("probit"))),
    whole(glm.fit(x, B > 0, family = binomial("cloglog"))),
    whole(glm.fit(X, cbind(N, 2), family = binomial())),
    whole(glm.fit(X, factor(b), family = quasibinomial())),
    whole(glm.fit(X, G, family = Gamma("log"))), whole(glm.fit(X, G + 2, family = Gamma())),
    whole(glm.fit(X, G + 2, family = inverse.gaussian("log"))),
    whole(glm.fit(X, N, family = quasi("log", "mu"))),
    whole(glm.fit(X, N, start = c(1, 0, 0), family = poisson("sqrt"))),
    whole(glm.fit(X, N, mustart = N + 1, family = poisson())),
    whole(glm.fit(X, N, etastart = O, family = poisson())),
    firm(glm.fit(X, B, start = c(-1, 0, 0), family = binomial("log"), control = list(maxit = 5))),
    glm.fit(X, X[, 2] > 0, family = binomial())$converged,
    glm.fit(X, N, family = poisson("identity")),
    glm.fit(A, Y, singular.ok = FALSE), whole(glm.fit(X, B, family = binomial("cauchit")))
  ))
})

test_that("a GLM fetches nothing as long as its data, and converges in floats", {
  skip_if_not(everything, "a wide sweep")
  set.seed(2)
  x <- cbind(1, matrix(rnorm(3e4), 1e4))
  y <- rbinom(1e4, 1, plogis(x[, 2]))
  for (family in list(binomial(), binomial("probit"), poisson())) {
    for (type in unique(c(real_type, "float"))) {
      design <- gpuMatrix(x, type = type)
      expect_lt(counted(fit <- glm.fit(design, y, family = family))$bytes_downloaded, 5000)
      expect_true(fit$converged)
      expect_equal(
        fit$coefficients, stats::glm.fit(x, y, family = family)$coefficients, tolerance = 1e-4
      )
    }
  }
})

test_that("mahalanobis and cov.wt are stats'", {
  expect_as_base_r_on(regression, alist(
    mahalanobis(M, colMeans(m), cov(m)), cov.wt(M, w)
  ))
  skip_if_not(everything, "a wide sweep")
  expect_as_base_r_on(regression, alist(
    mahalanobis(M, colMeans(M), cov(M)), mahalanobis(M[1, ], FALSE, diag(5), inverted = TRUE),
    mahalanobis(m, colMeans(M), cov(M)), cov.wt(X[, -1], W, cor = TRUE),
    cov.wt(M, center = FALSE, method = "ML"),
    cov.wt(M, center = 1:5), cov.wt(M, -w), cov.wt(M, 1:2), cov.wt(M / 0)
  ))
})

test_that("k-means by Lloyd's method is stats', from the same seed", {
  seeded <- function(fit) {
    set.seed(3)
    unclass(fit)
  }
  set.seed(3)
  points <- matrix(rnorm(1500), 500, dimnames = list(NULL, letters[1:3]))
  expect_as_base_r_on(list(X = points + 100, seeded = seeded, wide = everything), alist(
    seeded(kmeans(X, 9, 100, algorithm = "Lloyd")),
    seeded(kmeans(X, X[1:3, ], 2, algorithm = "Forgy")),
    seeded(kmeans(X, 1, algorithm = "Lloyd")), seeded(kmeans(X, 4)),
    seeded(kmeans(X, rbind(X[1:2, ], 0), 50, algorithm = "Lloyd")),
    if (wide) seeded(kmeans(X, 3, 100, 2, "Lloyd")),
    kmeans(X, X[c(1, 1), ], algorithm = "Lloyd"), kmeans(X, X[1:2, -1], algorithm = "Lloyd")
  ))
})

test_that("on large data no move of one row betters the default's clusters", {
  skip_without_double()
  set.seed(4)
  x <- matrix(rnorm(101 * 1000), 1000)
  device <- gpuMatrix(x)
  expect_lt(counted(fit <- kmeans(device, 6))$bytes_downloaded, 2e4)
  cluster <- fit$cluster[]
  expect_equal(fit$centers, rowsum(x, cluster) / tabulate(cluster), ignore_attr = TRUE)
  squares <- apply(fit$centers, 1L, function(centre) colSums((t(x) - centre)^2))
  own <- cbind(seq_along(cluster), cluster)
  expect_equal(fit$withinss, c(rowsum(squares[own], cluster)))
  joining <- replace(sweep(squares, 2L, fit$size / (fit$size + 1), "*"), own, Inf)
  expect_true(all(joining >= squares[own] * (fit$size / (fit$size - 1))[cluster]))
})
