thorough <- nzchar(Sys.getenv("GPULA_TEST_ALL"))
types <- unique(scenarios$type)

# A quick run takes a share of the cases, on named doubles with missing values.
# nolint start: object_usage_linter. It cannot see the helper files.
expect_like_base <- function(cases, types) {
  set.seed(1)
  rows <- if (thorough) scenarios$type %in% types else 2L
  expect_as_base_r(share_of(cases, TRUE), scenarios_run = scenarios[rows, ])
}
# nolint end

test_that("ranks treat ties and missing values as base R does", {
  rules <- expand.grid(
    ties = c("average", "first", "last", "max", "min"), na = list(TRUE, FALSE, NA, "keep"),
    stringsAsFactors = FALSE
  )
  cases <- Map(function(ties, na) bquote(rank(round(V), .(na), .(ties))), rules$ties, rules$na)
  expect_like_base(c(unname(cases), alist(
    rank(X), rank(W, ties = "av"), apply(round(X), 2, rank), apply(X, 1, rank, "keep", "min"),
    {
      set.seed(1)
      c(rank(round(V), ties.method = "random")[], stats::runif(1))
    }
  )), types)
})

test_that("equal values are found as base R finds them", {
  expect_like_base(c(
    for_each_function(
      c("unique", "duplicated", "anyDuplicated"),
      f(V), f(round(W), fromLast = TRUE), f(round(W), incomparables = c(0, NA)), f(X),
      f(sign(X)), f(sign(X), MARGIN = 2), f(sign(X[, 1:2]), fromLast = TRUE),
      f(sign(X[, 1, drop = FALSE]))
    ),
    alist(
      duplicated(round(X), MARGIN = 0), match(V, W), match(round(X), c(2, NA, -1, NaN, 2, 0)),
      match(round(p), round(V), 0), match(V, V, incomparables = NA), match(V, NULL), V %in% W,
      round(X) %in% 1:3, NA %in% V, G %in% c("1", "3"), match(factor(g), G)
    )
  ), types)
})

test_that("NA, NaN, signed zeros and complex numbers are told apart as in base R", {
  parts <- c(0, -0, NA, NaN, 1, Inf)
  expect_as_base_r_on(
    list(V = c(parts, rev(parts)), M = unname(as.matrix(expand.grid(parts, parts)))),
    alist(unique(V), duplicated(V), match(V, V), V %in% NaN, unique(M), duplicated(M))
  )
  skip_if_not(thorough)
  z <- complex(real = c(1, 1, NA, 2, 1, 0), imaginary = c(2, 3, 1, NA, 2, 1))
  expect_as_base_r_on(
    list(Z = z, z = z),
    alist(duplicated(Z), match(Z, z[5:3]), rank(Z), Z %in% 1, median(Z, na.rm = TRUE))
  )
})

test_that("another package's match() still serves its own classes", {
  found <- in_new_process(attach = FALSE, {
    attach(list(match = function(x, table, ...) "theirs"), name = "other", warn.conflicts = FALSE)
    library(gpula, warn.conflicts = FALSE)
    list(match(structure(1, class = "special"), 1), match(2, 1:2))
  })
  expect_identical(found, list("theirs", 2L))
})

test_that("values fall into base R's bins", {
  flags <- expand.grid(a = c(FALSE, TRUE), b = c(FALSE, TRUE), d = c(FALSE, TRUE))
  each <- function(case) {
    lapply(seq_len(nrow(flags)), function(i) do.call(substitute, list(case, flags[i, ])))
  }
  expect_like_base(c(
    each(quote(findInterval(round(X), c(-2, -2, 0, 1, 2, 2), a, b, d))),
    each(quote(findInterval(round(V), 1, a, b, d))),
    each(quote(cut(round(X), c(2, -2, 0, 1), if (a) FALSE, b, d))),
    alist(
      findInterval(p, sort(W)), findInterval(V, numeric()), findInterval(V, 2:1), tabulate(G),
      tabulate(G - 2L, 5), tabulate(pmin(abs(V), 9)), cut(c(G, 1L), 3),
      cut(c(G, 1L) * 0, 2, dig.lab = 5),
      cut(G, 0:3, c("low", "low", "high"), ordered_result = TRUE), cut(V, c(-Inf, 0, Inf)),
      is.unsorted(V), is.unsorted(sort(G), strictly = TRUE), is.unsorted(V, na.rm = TRUE),
      IQR(V, na.rm = TRUE), mad(V, na.rm = TRUE)
    )
  ), setdiff(types, "logical"))
})

test_that("histograms count values on their edges as base R does", {
  skip_without_double()
  skip_if_not(thorough)
  set.seed(1)
  inputs <- list(
    V = c(round(stats::rnorm(20011), 1), NA, Inf), W = c(rep(0, 900), stats::rexp(99)),
    K = stats::rpois(999, 3), E = c(2, 2)
  )
  expect_as_base_r_on(inputs, c(
    for_each_function(
      names(inputs),
      hist(f, plot = FALSE), hist(f, "Scott", plot = FALSE), hist(f, "FD", plot = FALSE),
      hist(f, 80, right = FALSE, plot = FALSE), hist(f, seq(-5, 15, 0.1), plot = FALSE),
      hist(f, c(-Inf, 0.3, Inf), plot = FALSE), hist(f, function(x) range(x) + 0:1, plot = FALSE)
    ),
    alist(hist(V, nclass = 3, plot = FALSE))
  ) |> lapply(function(case) bquote(with(list(hist = graphics::hist), .(case)))))
  expect_error(hist(gpuVector(inputs$V), 0:1, plot = FALSE), "not counted")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  x <- gpuVector(inputs$K)
  expect_equal(hist(x, prob = TRUE, col = "red", main = "")$counts, hist(x[], plot = FALSE)$counts)
})

test_that("none of this downloads the data", {
  skip_if_not(thorough)
  x <- round(gpuRnorm(30011), 1)
  work <- function() {
    kept <- list(rank(x), duplicated(x), x %in% 1, findInterval(x, 0:1), cut(x, 3, FALSE))
    c(hist(x, "FD", plot = FALSE), median(x), IQR(x), unique(x)[], tabulate(kept[[5L]])[])
  }
  work()
  expect_lt(counted(work())$bytes_downloaded, 3000)
})
