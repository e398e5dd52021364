test_that("huge counts are refused", {
  x <- gpuVector(1:3)
  named <- gpuVector(c(a = 1L, b = 2L))
  too_much <- "does not fit|too large|than R allows"
  for (count in c(2^44, 2^62, 2^64, 1e300)) {
    for (case in alist(
      rep(x, count), rep(named, count), rep(x, each = count), rep(x, length.out = count),
      rep(x, c(1, count, 1)), rep(x[0], length.out = count), rep_len(x, count),
      rep_len(gpuVector(1L), count), gpuVector(1L, count), gpuVector(x, count),
      gpuMatrix(1L, count, 0), `dim<-`(x[0], c(0, count)), diag(x, count), diag(x, 0, count),
      identity_matrix(count), gpuRunif(count), gpuRnorm(c(count, count)), gpuRunif(c(0, count)),
      gpuRandInt(count, 1, 2), `[<-`(x, count, 1L), `[<-`(named, count, 1L),
      gpuTruncatedSvd(gpuMatrix(diag(3)), 1, iterations = count)
    )) {
      expect_error(eval(case), too_much, class = "gpula_error", label = deparse1(case))
    }
  }
  long <- gpuVector(1L, 2^22)
  for (case in alist(
    outer(long, long), outer(long, long, "+"), long %x% long, gpuVector(1:2^44), x[1:2^44],
    t(x)[1, 1:2^44], `[<-`(x, 1:2^44, 0L)
  )) {
    expect_error(eval(case), too_much, class = "gpula_error", label = deparse1(case))
  }
})

test_that("huge counts that ask for little give the answer", {
  x <- gpuVector(1:3)
  for (count in c(2^32 + 1, 2^63, 1e300)) {
    expect_identical(x[c(1, count)][], c(1L, NA))
    expect_identical(x[-count][], 1:3)
    expect_identical(c(length(diff(x, count)), length(diff(x, 1, count))), c(0L, 0L))
    expect_identical(rep(x, each = count, length.out = 2)[], c(1L, 1L))
    expect_identical(rep(x[0], count)[], integer())
    expect_identical(tail(x, count)[], 1:3)
    expect_error(t(x)[1, count], "out of bounds", class = "gpula_index_error")
  }
  for (count in c(2^32, 2^63, 2^64, 1e30)) {
    expect_identical(x[gpuVector(c(1, count))][], c(1L, NA))
    expect_identical(x[gpuVector(-c(1, count))][], 2:3)
  }
})

test_that("rep() takes base R's arguments", {
  expect_as_base_r(types = "double", alist(
    rep(W, 0), rep(W, each = 0), rep(W, 2, each = 3), rep(W, len = 10, each = 3), rep(Y, 2), rep(W),
    rep(V, length.out = 4, each = 2), rep(W, g), rep(V, G), rep(W, c(g, g), each = 2), rep(W, 2.9),
    rep(W, times = 9, length.out = 2), rep(V, length.out = 0), rep(W, each = NA), rep(W, TRUE),
    rep(W[0], length.out = 2), rep(G, -1), rep(G, 1:999)
  ))
})

test_that("compact sequences and odd logicals are read as R reads them", {
  expect_identical(gpuVector(5:1)[], 5:1)
  expect_identical(gpuVector(as.double(1:4))[], c(1, 2, 3, 4))
  odd <- readBin(writeBin(c(2L, 0L, -1L, NA, 256L), raw()), "logical", 5L)
  truth <- c(TRUE, FALSE, TRUE, NA, TRUE)
  x <- gpuVector(odd)
  expect_identical((x + 0L)[], as.integer(truth))
  expect_identical((x == TRUE)[], truth)
  expect_identical((gpuVector(1:2) * odd[1L])[], 1:2)
  expect_identical(gpuStreamCrossprod(odd[-4L])[], matrix(3))
})

test_that("classes whose numbers mean something else are refused", {
  x <- gpuVector(1:3)
  packed <- structure(5e-324, class = "integer64")
  for (value in list(factor(7), Sys.Date(), Sys.time(), as.difftime(1, units = "mins"), packed)) {
    frame <- data.frame(a = 1)
    frame$b <- value
    for (case in alist(
      gpuVector(value), pmax(x, value), `[<-`(x, 1, value), c(x, value), gpuMatrix(frame),
      gpuStreamCov(frame), gpuSparseMatrix(i = 1, j = 1, x = value), gpuVector(1, value)
    )) {
      expect_error(eval(case), class(value)[1L], class = "gpula_error", label = deparse1(case))
    }
  }
  expect_error(x + packed, "integer64", class = "gpula_error")
  expect_identical(as.Date("2020-01-01") + x, as.Date("2020-01-01") + 1:3)
  expect_error(x[packed], "integer64", class = "gpula_error")
  registerS3method("length", "longer_than_it_is", function(x) 1e6)
  short <- structure(1, class = "longer_than_it_is")
  expect_error(gpuVector(short), "longer_than_it_is", class = "gpula_error")
})

test_that("plain keys order exactly, whatever the device's precision", {
  times <- as.POSIXct("2020-01-01", tz = "UTC") + c(2, 0, NA, 1)
  expect_identical(order(gpuVector(0L, 4), times)[], c(2L, 4L, 1L, 3L))
})
