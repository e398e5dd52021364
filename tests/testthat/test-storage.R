stored_values <- list(
  matrix = matrix(c(1.5, NA, NaN, -Inf, 0, 1e-300), 2, dimnames = list(r = c("a", "b"), c = NULL)),
  float = c(one = 0.25, two = NA), integer = matrix(c(1L, NA), 1), logical = c(TRUE, NA),
  complex = c(1i, 2), empty = matrix(0, 0, 2)
)

test_that("a file of format 1 opens whole, with a device or without", {
  file <- normalizePath(test_path("fixtures", "format-1.rds"))
  stored <- readRDS(file)
  expect_identical(lapply(stored, function(x) (x * 1L)[]), lapply(stored_values, `*`, 1L))
  expect_identical(typeof(stored$float), "float")
  fetched <- in_new_process(lapply(readRDS(.(file)), `[`), no_drivers(), attach = FALSE)
  expect_identical(fetched, stored_values)
})

test_that("views and pending results are saved by value, in either version", {
  m <- stored_values$matrix
  for (version in 2:3) {
    copy <- unserialize(serialize(t(gpuMatrix(m) + 1), NULL, version = version))
    expect_identical((copy - 1)[], t(m + 1) - 1)
  }
})

test_that("save() and knitr's cache keep dense and sparse arrays for another process", {
  skip_if_not_installed("knitr")
  skip_if_not(deviceHasDouble())
  folder <- tempfile()
  dir.create(folder)
  chunk <- c(
    "```{r, cache = TRUE}", "file.create(tempfile('ran', '.'))",
    "x <- gpuMatrix(mtcars); a <- gpuSparseMatrix(x)", "```"
  )
  for (turn in 1:2) {
    found <- in_new_process({
      setwd(.(folder))
      knitr::knit(text = .(chunk), quiet = TRUE)
      save(x, a, file = "both.RData")
      with(mget(load("both.RData")), list((x + 0)[], as.matrix(a * 1)))
    })
    expect_identical(found, rep(list(as.matrix(mtcars)), 2))
  }
  expect_length(list.files(folder, "^ran"), 1L)
})

test_that("other packages' identical() sees the values, and object.size() downloads nothing", {
  x <- gpuVector(1:1000)
  expect_true(base::identical(x, gpuVector(1:1000)))
  expect_false(base::identical(x, x + 1L))
  expect_identical(counted(size <- object.size(x))$bytes_downloaded, 0)
  expect_gt(size, 4000)
})

test_that("a damaged object is refused", {
  copy <- unserialize(serialize(gpuVector(1:9), NULL))
  copy@handle[60] <- as.raw(255)
  expect_error(copy + 1L, "damaged", class = "gpula_error")
})
