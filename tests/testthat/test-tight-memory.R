with_room <- function(bytes, code) {
  limit <- memoryLimit()
  on.exit(setMemoryLimit(limit))
  gc()
  setMemoryLimit(gpuStats()$bytes_in_use + bytes)
  code
}

test_that("a running sum needs room for three arrays", {
  block <- rep(1L, 2^17)
  found <- with_room(3.5 * 4 * length(block), {
    total <- gpuVector(block)
    for (i in 1:5) total <- total + gpuVector(block)
    total[]
  })
  expect_identical(found, 6L * block)
})

test_that("summaries of logicals need no wide copy", {
  x <- gpuVector(rep(TRUE, 1e6))
  expect_identical(with_room(1e5, c(sum(x), mean(x))), c(1e6, 1))
})

test_that("arrays can be fetched, printed and saved in a full pool", {
  m <- matrix(1:6000, 100)
  source <- gpuMatrix(m)
  # A pending result is computed through one buffer of the smallest size.
  for (room in c(0, 512)) {
    x <- if (room == 0) t(source) else t(pmax(source, source))
    with_room(room, {
      expect_identical(x[], t(m))
      expect_output(print(x), "501 +502")
      bytes <- serialize(x, NULL)
    })
    expect_identical(unserialize(bytes)[], t(m))
  }
})
