test_that("matrix() and array() reshape on the device", {
  expect_as_base_r(types = c("double", "integer"), alist(
    matrix(V), matrix(X, ncol = nrow(Y) + !nrow(Y)), matrix(V, length(V), 3),
    matrix(U, 2, length(U), TRUE, list(c("a", "b"), NULL)), array(X, c(dim(X), 2)),
    array(U, c(1, length(U), 2), list(one = "a", NULL, two = 1:2))
  ))
  x <- gpuVector(1:6000)
  expect_identical(counted(array(matrix(x, 60), c(10, 20, 30)))$bytes_downloaded, 0)
  expect_warning(matrix(x, 7), "data length \\[6000\\]")
  expect_error(matrix(x, -1), "invalid 'nrow'", class = "gpula_error")
})

test_that("gpuArray() makes an array of any rank", {
  counts <- array(1:24, 2:4, list(a = 1:2, b = NULL, c = letters[1:4]))
  expect_identical(gpuArray(counts)[], counts)
  expect_identical(gpuArray(gpuArray(counts), type = "float")[], counts + 0)
  expect_identical(gpuArray(1:2, c(2, 1, 1, 2))[], array(1:2, c(2, 1, 1, 2)))
  expect_identical(gpuArray(c(a = 1L))[], c(a = 1L))
  expect_identical(gpuArray(data.frame(a = 1:2))[], cbind(a = 1:2))
  expect_s4_class(gpuArray(0L, 2:3), "igpuMatrix")
  expect_error(gpuArray(letters), "non-numeric", class = "gpula_error")
  expect_error(gpuArray(1L, c(2, NA)), "invalid 'dim'", class = "gpula_error")
  expect_error(gpuMatrix(counts), "gpuArray", class = "gpula_error")
})

test_that("missing values are found and dropped as in base R", {
  expect_as_base_r(types = c("double", "integer"), alist(
    na.omit(X), na.omit(Y), na.omit(V), na.exclude(W), na.exclude(X), na.fail(X),
    complete.cases(X), complete.cases(p, V, m), na.action(na.omit(t(X))), mean(na.omit(W))
  ))
  x <- gpuMatrix(replace(1:6000, 7, NA), 600)
  expect_lt(counted(na.omit(x)[complete.cases(x)[-1L], ])$bytes_downloaded, 200)
  expect_error(complete.cases(x, 1:2), "same length", class = "gpula_error")
})

test_that("hclust() takes a matrix of distances, of which half is downloaded", {
  found <- dist(gpuMatrix(USArrests), "manhattan")
  expected <- dist(USArrests, "manhattan")
  synchronize(found)
  expect_lt(counted(half <- as.dist(found))$bytes_downloaded, 8 * length(expected) + 100)
  expect_equal(as.matrix(half), as.matrix(expected), tolerance = real_tolerance)
  parts <- c("height", "labels", "method", "dist.method")
  expect_equal(hclust(found)[parts], hclust(expected)[parts], tolerance = real_tolerance)
  expect_error(hclust(gpuMatrix(USArrests)), "50 x 4 is not square", class = "gpula_error")
})

test_that("a vector takes two subscripts, as gpuR's does", {
  m <- matrix(1:6, 3, dimnames = list(letters[1:3], NULL))
  v <- gpuMatrix(m) %*% gpuVector(1:2)
  expected <- m %*% 1:2
  expect_equal(list(v[, ], v[2, 1], v[-1, ][]), list(expected[, ], expected[2, 1], expected[-1, ]))
  expect_equal(v[, 1, drop = FALSE][], expected)
  v[2, 1] <- 0L
  expect_equal(v[], c(a = 9, b = 0, c = 15))
  expect_error(v[1, 2], "out of bounds", class = "gpula_error")
})
