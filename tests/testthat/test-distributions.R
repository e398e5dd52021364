# Distribution functions and special functions against base R's, element by element.

everything <- nzchar(Sys.getenv("GPULA_TEST_ALL"))

# Each law's parameters, as a function of how many sets are wanted.
laws <- local({
  wide <- function(n, low = -1, high = 4) 10^stats::runif(n, low, high)
  list(
    norm = function(n) list(stats::rnorm(n), wide(n, -1, 1)),
    t = function(n) list(wide(n, 0, 6)),
    chisq = function(n) list(c(1, wide(n - 1))),
    binom = function(n) list(round(wide(n, 0, 5)), stats::runif(n)^2),
    f = function(n) list(wide(n, 0, 2), wide(n, 0, 3)),
    gamma = function(n) list(wide(n), wide(n, -1, 1)),
    beta = function(n) list(wide(n, -1, 2), wide(n, -1, 2)),
    logis = function(n) list(stats::rnorm(n), wide(n, -1, 1)),
    pois = function(n) list(wide(n, -2, 5)),
    lnorm = function(n) list(stats::rnorm(n), wide(n, -1, 0)),
    exp = function(n) list(wide(n)),
    unif = function(n) list(-wide(n), wide(n))
  )
})
if (!everything) laws <- laws[c("norm", "chisq")]

# Calls `name` in base R and on the device, and lists the worst elements if they differ. `size`
# gives the magnitude to which an error is relative.
expect_elements <- function(name, operands, flags = list(), tolerance = 2e-11, size = abs) {
  call_on <- function(where, values) suppressWarnings(do.call(get(name, where), c(values, flags)))
  expected <- call_on(asNamespace("stats"), operands)
  actual <- call_on(asNamespace("gpula"), lapply(operands, gpuVector))[]
  error <- ifelse(actual == expected, 0, abs(actual - expected) / (size(expected) + 1e-305))
  error[is.na(error)] <- ifelse(is.na(actual) & is.na(expected), 0, Inf)[is.na(error)]
  worst <- utils::head(order(-error), min(6, sum(error > tolerance)))
  table <- cbind(do.call(cbind, operands), expected, actual, error)[worst, , drop = FALSE]
  shown <- c(paste(name, deparse1(flags), sum(error > tolerance)), utils::capture.output(table))
  testthat::expect(length(worst) == 0L, paste(shown, collapse = "\n"))
}

absolute <- function(x) 1 + abs(x)

tails <- apply(expand.grid(lower.tail = c(TRUE, FALSE), log.p = c(TRUE, FALSE)), 1L, as.list)

test_that("probabilities and densities are base R's, as far out as 1e-300", {
  skip_without_double()
  set.seed(1)
  count <- if (everything) 4000 else 300
  for (law in names(laws)) {
    parameters <- laws[[law]](count)
    base_r <- function(kind, x, ...) {
      f <- get(paste0(kind, law), asNamespace("stats"))
      suppressWarnings(do.call(f, c(list(x), parameters, ...)))
    }
    p <- exp(-690 * stats::runif(count)^5)
    x <- ifelse(seq_len(count) %% 2 == 0, base_r("q", p), base_r("q", p, lower.tail = FALSE))
    x[x != 0 & abs(x) < 1e-290] <- 1e-290
    # Base R's incomplete beta function loses the last few powers of ten before underflow.
    smaller <- pmin(base_r("p", x), base_r("p", x, lower.tail = FALSE))
    if (law %in% c("binom", "beta", "f")) x[smaller < 1e-250] <- 0
    for (flags in tails) expect_elements(paste0("p", law), c(list(x), parameters), flags)
    expect_elements(paste0("d", law), c(list(x), parameters), tolerance = 1e-9)
    expect_elements(paste0("d", law), c(list(x), parameters), list(log = TRUE), size = absolute)
  }
})

test_that("quantiles are base R's", {
  skip_without_double()
  set.seed(2)
  count <- if (everything) 2000 else 200
  for (law in names(laws)) {
    parameters <- laws[[law]](count)
    # Further out base R's own quantiles of these fail. The next test goes there.
    reach <- switch(law, f = 8, beta = , binom = 30, t = 200, 690)
    log_p <- -reach * stats::runif(count, 0.1, 1)^5
    size <- if (law %in% c("norm", "logis", "t", "unif")) absolute else abs
    for (flags in tails) {
      p <- if (flags$log.p) log_p else exp(log_p)
      expect_elements(
        paste0("q", law), c(list(p), parameters), flags, if (law == "f") 1e-5 else 1e-8, size
      )
    }
  }
})

test_that("logarithms of probabilities reach far past underflow, and quantiles undo them", {
  skip_without_double()
  log_p <- -10^seq(0, 5, length.out = 300)
  undone <- function(p, q, ...) {
    x <- q(gpuVector(log_p), ..., lower.tail = FALSE, log.p = TRUE)[]
    expect_lt(max(abs(p(x, ..., lower.tail = FALSE, log.p = TRUE) / log_p - 1)), 1e-12)
  }
  undone(stats::pnorm, qnorm, 0, 1)
  undone(stats::pchisq, qchisq, 1)
  skip_if_not(everything, "a wide sweep")
  undone(stats::pt, qt, 5000)
  log_p <- log_p / 140 - 1
  undone(stats::pt, qt, 1.1)
})

test_that("limits and invalid parameters are base R's", {
  skip_without_double()
  edges <- c(NA, -Inf, -1, 0, 0.3, 1, 2, Inf)
  for (law in names(laws)) {
    # Base R's answers for infinite parameters are partly accidents.
    finite <- rep(list(edges[!is.infinite(edges)]), length(laws[[law]](1)))
    if (law == "binom") finite[[1L]] <- c(NA, -1, 0, 1, 2)
    # So are some of those for these.
    if (law == "beta") finite <- lapply(finite, setdiff, 0)
    operands <- unname(as.list(expand.grid(c(list(setdiff(edges, if (law == "f") Inf)), finite))))
    expect_elements(paste0("d", law), operands)
    for (flags in tails[3:4]) {
      for (name in paste0(c("p", "q"), law)) expect_elements(name, operands, flags, 1e-8, absolute)
    }
  }
})

test_that("special functions are base R's", {
  skip_without_double()
  set.seed(3)
  real <- c(stats::rnorm(150, 0, 10), -5:44)
  positive <- c(exp(stats::rnorm(197, 0, 2)), 0, -1, NA)
  counts <- sample(-1:60, 200, TRUE)
  expect_elements("choose", list(real, counts))
  skip_if_not(everything, "a wide sweep")
  expect_elements("besselK", list(positive, real / 4))
  expect_elements("lchoose", list(real * 1e3, counts), size = absolute)
  expect_elements("beta", list(positive, rev(positive)))
  expect_elements("lbeta", list(positive, rev(positive)), size = absolute)
  expect_elements("psigamma", list(c(positive[-198:-199], 0.1, 0.2), counts %% 8), size = absolute)
  for (scaled in c(FALSE, TRUE)) {
    for (name in c("besselI", "besselK")) {
      expect_elements(name, list(positive, abs(real) / 4), list(expon.scaled = scaled))
    }
  }
  for (name in c("besselJ", "besselY")) {
    expect_elements(name, list(positive, abs(real) / 4), size = absolute)
  }
})

test_that("shapes, labels, recycling and warnings are base R's", {
  scenarios_run <- if (everything) scenarios[seq(1, nrow(scenarios), 5), ] else scenarios[2L, ]
  expect_as_base_r(scenarios_run = scenarios_run, na_or_nan = TRUE, alist(
    pnorm(X), pnorm(m, V, 2), dnorm(1, X, log = TRUE), pnorm(U, W, sd = 2),
    qnorm(X / 4, lower = FALSE),
    pnorm(X, sd = -1), pt(X, 3, ncp = 1)
  ))
  skip_if_not(everything, "a wide sweep")
  expect_as_base_r_on(list(X = c(a = 0.5, b = 2, c = 3), I = 1:3), alist(
    dpois(X, 2), dbinom(0.5, I, 0.2), dbinom(I, 3, 0.2), choose(5, X), choose(X, 2.2),
    pgamma(X, 2, 3),
    pgamma(X, 2, scale = X), dgamma(X, shape = I, rate = X), pgamma(X, 2, rate = 2, scale = 0.5),
    pexp(1, X), factorial(X), lfactorial(I)
  ))
})

test_that("nothing is fetched, and floats stay floats", {
  x <- gpuMatrix(1:6 / 2, 2, 3, type = "float")
  expect_equal(counted(p <- pchisq(x, 1, lower.tail = FALSE))$bytes_downloaded, 0)
  expect_s4_class(p, "fgpuMatrix")
  expect_equal(p[], stats::pchisq(x[], 1, lower.tail = FALSE), tolerance = 1e-5)
})

test_that("a few draws are base R's own", {
  means <- c(1, 20, 300)
  for (name in c("rnorm", "rpois", "rgamma", "rchisq")) {
    draw <- function(f, x) {
      set.seed(4)
      list(to_plain(f(7, x)), f(1, x), stats::runif(1))
    }
    expect_equal(
      draw(get(name), gpuVector(means)), draw(get(name, asNamespace("stats")), means),
      tolerance = 1e-6
    )
  }
})

test_that("many draws are made on the device, follow set.seed, and have their distribution", {
  cases <- list(
    norm = list(2, 3), binom = list(40, 0.4), gamma = list(0.5, 2), t = list(3), chisq = list(4),
    f = list(3, 9), beta = list(2, 0.5), logis = list(1, 2), pois = list(12), lnorm = list(1, 0.5),
    exp = list(3), unif = list(-1, 2)
  )
  for (law in names(cases)[if (everything) TRUE else 1L]) {
    parameters <- cases[[law]]
    last <- length(parameters)
    moved <- replace(parameters, last, list(gpuVector(parameters[[last]])))
    draw <- function() {
      set.seed(5)
      do.call(paste0("r", law), c(1e5, moved))
    }
    expect_lt(counted(synchronize(x <- draw()))$bytes_downloaded, 100)
    expect_identical(x[], draw()[])
    expect_type(x[], typeof(do.call(paste0("r", law), c(1, parameters))))
    cuts <- unique(do.call(paste0("q", law), c(list(1:19 / 20), parameters)))
    shares <- diff(c(0, do.call(paste0("p", law), c(list(cuts), parameters)), 1))
    found <- tabulate(findInterval(x[], cuts, left.open = TRUE) + 1L, length(shares))
    expect_gt(chisq.test(found, p = shares)$p.value, 1e-4, label = law)
  }
  expect_warning(x <- rnorm(2000, 5, gpuVector(c(0, -1)))[], "NAs produced")
  expect_identical(x, rep(c(5, NaN), 1000))
})

test_that("plain arguments are evaluated once, in order", {
  nested <- function(f) {
    set.seed(6)
    f(sample(5, 1), stats::runif(1), stats::runif(1))
  }
  expect_identical(nested(rnorm), nested(stats::rnorm))
  expect_identical(nested(rgamma), nested(stats::rgamma))
})
