test_that("distances between rows too long for one launch skip NA as base R's do", {
  set.seed(1)
  # A CPU's work-groups are smaller, and so take longer rows.
  count <- if (currentDevice()$type == "cpu") 1.1e6 else 3e4
  x <- matrix(sample(-3:3, 3 * count, TRUE) / 4, 3)
  x[sample(length(x), 1000)] <- NA
  expect_as_base_r_on(list(X = x), alist(c(as.dist(dist(X)))))
})
