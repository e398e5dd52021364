test_that("results keep their family and carry gpuR's typed class", {
  a <- vclMatrix(1:4, 2, 2, type = "float")
  expect_s4_class(a %*% a, "fvclMatrix")
  expect_s4_class(colSums(a), "fvclVector")
  expect_s4_class(gpuMatrix(1:4, 2) + a, "fgpuMatrix")
  expect_true(inherits(a, "gpuRmatrix"))
  expect_identical(vclVector(a, col = 2)[], c(3, 4))
  expect_identical(identity_matrix(2)[], diag(2))
  skip_without_double()
  expect_s4_class(as.gpuVector(1:2, "double"), "dgpuVector")
})

test_that("gpuR.default.type applies to doubles when it is set", {
  old <- options(gpuR.default.type = "float")
  on.exit(options(old))
  expect_identical(c(typeof(gpuVector(1)), typeof(gpuVector(1L))), c("float", "integer"))
})

test_that("contexts are the devices", {
  contexts <- listContexts()
  expect_identical(contexts$device[currentContext()], currentDevice()$device)
  expect_identical(deviceType(), contexts$device_type[currentContext()])
  expect_null(setContext(currentContext()))
  expect_true(deviceOf(vclVector(1L, ctx_id = currentContext())) == currentDevice())
  expect_error(vclVector(1L, ctx_id = 99), "no context 99", class = "gpula_error")
  if (has_double) {
    expect_true(assert_has_double())
  } else {
    expect_error(assert_has_double(), "no double precision", class = "gpula_error")
  }
})

test_that("blocks, slices and shared vectors write through, and values do not change", {
  m <- matrix(as.double(1:12), 3)
  a <- gpuMatrix(m)
  before <- list(t(a), a[, 2], deepcopy(a))
  part <- block(a, 2L, 3L, 2L, 3L)
  after <- list(t(a), a[, 2], gpuMatrix(a))
  expect_s4_class(part, if (has_double) "dgpuMatrixBlock" else "fgpuMatrixBlock")
  part[1, ] <- 0
  shared <- as.vclVector(a, shared = TRUE)
  piece <- slice(shared, 1L, 2L)
  piece[2] <- -1
  expect_identical(a[], replace(m, c(2, 5, 8), c(-1, 0, 0)))
  expect_identical((part + 1)[], a[][2:3, 2:3] + 1)
  expect_identical(to_plain(before), list(t(m), m[, 2], m))
  expect_identical(to_plain(after), list(t(m), m[, 2], m))
  expect_error(block(a, 1L, 4L, 1L, 1L), "does not lie within 3 x 4", class = "gpula_error")
  expect_error(piece[3] <- 1, "cannot change its shape", class = "gpula_error")
})

test_that("inplace() and permute() overwrite their argument alone", {
  x <- vclVector(c(1, 2, 3))
  y <- vclVector(1, 3)
  inplace(`+`, x, y)
  inplace(`-`, 10, x)
  inplace(abs, x)
  permute(x, order = 3:1)
  expect_identical(list(x[], y[]), list(c(6, 7, 8), c(1, 1, 1)))
  expect_error(inplace(`/`, gpuVector(1:2), 2), "integer cannot take", class = "gpula_error")
})

test_that("custom_opencl() defines a function that sees rows in order", {
  file <- file.path(tempdir(), "add_row.cl")
  writeLines("__kernel void ADD_ROW(const int A_size1, const int A_internal_size2, const float by,
      __global const float* v, __global float* A) {
    const int i = get_global_id(0), j = get_global_id(1);
    if (i < A_size1) A[i * A_internal_size2 + j] += by * v[j];
  }", file)
  arguments <- setup_opencl(
    c(A = "vclMatrix", v = "vclVector", by = "scalar"), c("INOUT", "IN", "IN"),
    list("ADD_ROW", "ADD_ROW", "ADD_ROW")
  )
  made <- new.env()
  custom_opencl(file, arguments, "float", made)
  a <- vclMatrix(1:6, 2, type = "float")
  made$add_row(a, vclVector(1:3, type = "float"), 10)
  expect_identical(a[], sweep(matrix(1:6, 2), 2, 10 * 1:3, "+"))
})
