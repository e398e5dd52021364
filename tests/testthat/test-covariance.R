test_that("covariances and correlations are base R's, for each use of missing values", {
  uses <- c("everything", "all.obs", "complete", "na.or.complete", "pairwise")
  templates <- for_each_function(
    c("cov", "cor"), f(X, use = use), f(V, m, use), f(unname(X), Y, use, "spearman"), f(V, p, use)
  )
  cases <- unlist(lapply(uses, function(use) {
    lapply(templates, function(case) do.call(substitute, list(case, list(use = use))))
  }))
  expect_as_base_r(na_or_nan = TRUE, c(cases, alist(
    cor(Y, method = "s"), cor(X, use = "na.or", method = "kendall"), cor(V), cov(X, U),
    cov(X, use = "x"), cor(cbind(X, 1)), var(X, use = "pairwise")
  )))
})

test_that("covariance keeps its digits far from the origin", {
  skip_without_double()
  expect_equal(cov(gpuMatrix(iris[1:4] + 1e8))[], cov(iris[1:4] + 1e8), tolerance = 1e-12)
})

test_that("distances are base R's, as a full matrix", {
  cases <- lapply(c("euclidean", "man", "maximum", "minkowski"), function(method) {
    bquote(as.vector(as.dist(dist(X, .(method), p = 3))))
  })
  expect_as_base_r(scenarios_run = scenarios[scenarios$rows > 1, ], c(cases, quote(dist(X, "x"))))
  x <- gpuMatrix(USArrests)
  full <- as.matrix(dist(USArrests))
  expect_equal(dist(x)[], full, tolerance = real_tolerance)
  squares <- distance(x[1:3, ], USArrests, "sqEuclidean")
  expect_equal(squares[], full[1:3, ]^2, tolerance = real_tolerance)
  expect_equal(distance(gpuMatrix(diag(2)), rbind(c(2, 0)), "cosine")[], cbind(c(0, 1)))
})

test_that("float distances far from the origin have no NaN", {
  x <- gpuMatrix(iris[1:4] + 1000, type = "float")
  expect_equal(c(as.dist(dist(x))), c(dist(x[])), tolerance = 1e-6)
})
