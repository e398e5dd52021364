# Warnings that depend on values wait for the next read, unless the program waits for them.

warners <- alist(
  "NaNs produced" = sqrt(negative),
  "NAs produced by integer overflow" = large + large,
  "integer overflow in 'cumsum'" = cumsum(large),
  "the standard deviation is zero" = cor(constant)
)

test_that("a chain that might warn is one pass, and waits for nothing", {
  values <- 1:200 / 100
  x <- gpuVector(values)
  chain <- function() sqrt(log(x + 1) + sin(x))
  rise <- counted(y <- chain())
  expect_identical(c(rise$kernels_launched, rise$bytes_downloaded), c(0, 0))
  expect_identical(counted(total <- sum(chain()))$kernels_launched, 1)
  expect_equal(total, sum(sqrt(log(values + 1) + sin(values))), tolerance = real_tolerance)
})

test_that("a handler round the operation alone gets its warning at once", {
  negative <- gpuVector(c(4, -1))
  large <- gpuVector(c(2e9, 2e9), type = "integer")
  constant <- gpuMatrix(cbind(1, 1:3))
  for (text in names(warners)) {
    operation <- warners[[text]]
    expect_warning(value <- eval(operation), text, class = "gpula_warning")
    expect_match(tryCatch(eval(operation), warning = conditionMessage), text, fixed = TRUE)
    expect_true(anyNA(expect_silent(value[])))
    expect_silent(suppressWarnings(eval(operation))[])
  }
})

test_that("at the top level a warning comes once, by its read, and passes later handlers by", {
  skip_without_double()
  script <- c(
    "suppressMessages(library(gpula)); options(warn = 1)",
    "negative <- gpuVector(c(4, -1)); large <- gpuVector(c(2e9, 2e9), type = 'integer')",
    "constant <- gpuMatrix(cbind(1, 1:3))",
    sprintf("y <- %s; message('made'); v <- y[]; message('read'); v <- y[]", warners),
    "y <- sqrt(negative); v <- sum(y); v <- sum(y); v <- y[]; message('thrice')",
    "y <- sqrt(negative); message(tryCatch(y[][1], warning = function(w) 'caught'))",
    "options(warn = 2); message(class(try(sqrt(negative), silent = TRUE)))"
  )
  output <- in_new_process(attach = FALSE, {
    rscript <- file.path(R.home("bin"), "Rscript")
    system2(rscript, "-", input = .(script), stderr = TRUE, stdout = TRUE)
  })
  expected <- c(
    rbind("made", names(warners), "read"), "NaNs", "thrice", "NaNs", "^2$", "try-error"
  )
  expect_length(output, length(expected))
  expect_true(all(mapply(grepl, expected, output)), info = toString(output))
})

test_that("an interrupt leaves no warning behind", {
  output <- in_new_process({
    spin <- gpuKernel("kernel void spin(global int* x, long n) {
      uint state = 1;
      for (long i = 0; i < n; ++i) state = state * state + 12345u + (state >> 7);
      x[1] = state;
    }")
    x <- gpuVector(c(-5L, 0L))
    good <- gpuVector(c(4L, 9L))
    sum(sqrt(good))
    spin(x, 1e6, global = 1)
    synchronize()
    seconds <- system.time({
      spin(x, 1e7, global = 1)
      synchronize()
    })[["elapsed"]]
    spin(x, round(1.5e7 / max(seconds, 0.005)), global = 1)
    system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
    first <- tryCatch(sum(sqrt(x)), interrupt = function(condition) "interrupted")
    options(warn = 1)
    list(first, capture.output(total <- sum(sqrt(good)), type = "message"), total)
  })
  expect_identical(output, list("interrupted", character(), 5))
})
