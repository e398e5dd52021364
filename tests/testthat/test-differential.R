# The comparisons with base R are themselves able to fail.

test_that("a comparison that compared nothing fails", {
  expect_failure(expect_as_base_r(list()), "nothing was compared")
  expect_failure(expect_as_base_r(alist(t(X)), types = "none"), "nothing was compared")
  expect_failure(expect_as_base_r(alist(X[999, ])), "nothing was compared")
})

test_that("an error for another cause fails", {
  cases <- alist(dim(X), if (isS4(X)) X[1, 1, 1] else X[999, ])
  expect_failure(expect_as_base_r(cases), "base R says <subscript out of bounds>")
})
