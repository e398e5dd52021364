fourier_cases <- alist(
  fft(V), fft(X), fft(X, inverse = TRUE), mvfft(X), mvfft(t(X), TRUE), fft(fft(V), TRUE),
  convolve(V, W), convolve(p, W, conj = FALSE), convolve(X, Y), convolve(V, U), mvfft(V)
)

test_that("transforms and convolutions are base R's", {
  set.seed(1)
  inputs <- sample_inputs(real_type, 4, 2, named = TRUE)
  expect_as_base_r_on(inputs, c(fourier_cases, alist(
    fft(V[0]), mvfft(X[0, ]), fft(V[1:2], NA), fft(G), fft(L), convolve(L, V), fft(V * 1i),
    fft(`dim<-`(X, c(2, 2, 2))), convolve(V[-1], U, type = "open"), convolve(V[-1], q, FALSE, "o"),
    convolve(V[-1], U, type = "filter"), convolve(U, V[-1], type = "f"),
    is.na(fft(replace(V, 2, NA))), is.na(fft(replace(G, 2, NA)))
  )))
  x <- gpuVector(c(1, 5, 2, 7))
  expect_identical(counted(synchronize(convolve(x, x), fft(x)))$bytes_downloaded, 0)
  expect_equal(convolve(x, 2, type = "filter")[], c(2, 10, 4, 14), tolerance = real_tolerance)
  expect_identical(attr(fft(structure(x, unit = "m")), "unit"), "m")
  expect_error(convolve(x, numeric(), type = "open"), "4 values with 0", class = "gpula_error")
})

test_that("so they are for every type and for prime lengths", {
  skip_if(Sys.getenv("GPULA_TEST_ALL") == "")
  chosen <- scenarios$rows %in% c(7, 257) & !scenarios$missing & scenarios$named
  expect_as_base_r(fourier_cases, scenarios_run = scenarios[chosen, ])
})

test_that("a warm-up checks its types, and leaves nothing to build", {
  expect_error(gpuWarmUp("integer"), "takes real and complex floating types", class = "gpula_error")
  expect_error(gpuWarmUp("half"), "is not one of", class = "gpula_error")
  skip_if(Sys.getenv("GPULA_TEST_ALL") == "")
  gpuWarmUp("float")
  expect_identical(gpuWarmUp("float"), 0)
})
