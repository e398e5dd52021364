test_that("a chain of operations is one launch, and a long loop neither compiles nor grows", {
  x <- gpuRunif(1000)
  y <- gpuRunif(1000)
  expect_identical(counted(synchronize(exp(-(x - y)^2 / 2) * x + 1))$kernels_launched, 1)
  step <- function(x, times) {
    for (i in seq_len(times)) x <- x * 0.5 + i
    synchronize(x)
    x
  }
  step(x, 2000)
  gc()
  rise <- counted({
    x <- step(x, 10000)
    gc()
  })
  expect_identical(rise$kernels_compiled, 0)
  expect_lt(rise$bytes_in_use, 1e5)
  expect_equal(x[1], 2 * 10000 - 2)
})

test_that("R's collector frees temporaries before the pool's limit is reached", {
  peak <- in_new_process(
    {
      x <- gpuVector(1, 2^17)
      for (i in 1:300) synchronize(x + i)
      gpuStats()$bytes_peak
    },
    GPULA_MEMORY_LIMIT = 12 * 2^20
  )
  expect_lte(peak, 12 * 2^20)
})

test_that("a tall, narrow matrix is not padded", {
  gc()
  expect_lt(counted(x <- gpuMatrix(runif(2e5), ncol = 2))$bytes_in_use, 2e6)
})

test_that("a forked child gets an error that names PSOCK", {
  x <- gpuVector(1:3)
  answer <- parallel::mccollect(parallel::mcparallel(sum(x)))[[1L]]
  expect_match(answer, "PSOCK")
  expect_identical(sum(x), 6L)
})

test_that("an interrupt ends a long wait and leaves arrays usable", {
  found <- in_new_process({
    spin <- gpuKernel("kernel void spin(global int* x, long n) {
      uint state = 1;
      for (long i = 0; i < n; ++i) state = state * state + 12345u + (state >> 7);
      x[1] = state;
    }")
    x <- gpuVector(c(5L, 0L))
    spin(x, 1e6, global = 1)
    synchronize()
    seconds <- system.time({
      spin(x, 1e7, global = 1)
      synchronize()
    })[["elapsed"]]
    spin(x, round(3e7 / max(seconds, 0.005)), global = 1)
    system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
    list(tryCatch(synchronize(), interrupt = function(condition) "interrupted"), x[1])
  })
  expect_identical(found, list("interrupted", 5L))
})

test_that("users' kernels take arrays and numbers, by place or by name", {
  scale_by <- gpuKernel("kernel void scale_by(global int* out, global const int* in, int by) {
    out[get_global_id(0)] = by * in[get_global_id(0)];
  }")
  out <- gpuMatrix(0L, 2, 3)
  earlier <- t(out)
  scale_by(out, by = 10, t(gpuMatrix(1:6, 3)))
  expect_identical(out[], 10L * t(matrix(1:6, 3)))
  expect_identical(earlier[], matrix(0L, 3, 2))
  expect_error(scale_by(out, out), "takes 3 arguments", class = "gpula_error")
  expect_error(scale_by(out, out, size = 1), "not .* size", class = "gpula_error")
  expect_error(
    gpuKernel("kernel void f(global int* x) { x[0] = nonesuch; }"), "nonesuch",
    class = "gpula_error"
  )
})
