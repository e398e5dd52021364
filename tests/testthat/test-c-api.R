skip_on_cran()

client <- local({
  folder <- tempfile()
  dir.create(folder)
  file.copy(test_path("fixtures", "client.c"), folder)
  writeLines(
    paste0("PKG_CPPFLAGS = -I\"", system.file("include", package = "gpula"), "\""),
    file.path(folder, "Makevars")
  )
  previous <- setwd(folder)
  on.exit(setwd(previous))
  tools::Rcmd(c("SHLIB", "client.c"), stdout = FALSE)
  dll <- dyn.load(file.path(folder, paste0("client", .Platform$dynlib.ext)))
  function(name, ...) .Call(getNativeSymbolInfo(name, dll), ...)
})
copy <- 1L
in_place <- 2L
plain <- matrix(c(1:5, NA), 2, dimnames = list(c("a", "b"), NULL))

test_that("C code reads pending results, views, windows and saved arrays", {
  x <- gpuMatrix(plain)
  expect_identical(client("read_integers", x + x), c(plain + plain))
  expect_identical(client("read_integers", t(x)), c(t(plain)))
  expect_identical(client("read_integers", block(x, 2L, 2L, 2L, 3L)), c(4L, NA))
  expect_identical(client("read_integers", unserialize(serialize(x, NULL))), c(plain))
  expect_identical(client("read_integers", gpuMatrix(plain, type = "float")), c(plain))
})

test_that("a loan has what other C code wrote on the host", {
  x <- gpuVector(1:3)
  client("poke", x)
  expect_identical(client("read_integers", x), c(-1L, 2L, 3L))
})

test_that("a write changes no other value, and keeps the labels and the family", {
  x <- vclMatrix(plain)
  twin <- x
  pending <- x + x
  changed <- client("overwrite_start", x, copy, 7:8)
  expect_s4_class(changed, "ivclMatrix")
  expect_identical(changed[], replace(plain, 1:2, 7:8))
  expect_identical(list(x[], twin[], pending[]), list(plain, plain, plain + plain))
})

test_that("new arrays are zeros in R's order and types", {
  expect_identical(client("new_two_by_two", 4L, 1:3)[], matrix(c(1:3, 0L), 2))
  expect_identical(client("new_two_by_two", 14L, c(1L, NA))[], matrix(c(TRUE, NA, FALSE, FALSE), 2))
})

test_that("failures are gpula's conditions", {
  x <- gpuMatrix(plain)
  expect_error(client("overwrite_start", x, in_place, 1L), "GPULA_COPY", class = "gpula_error")
  expect_error(client("read_integers", plain), "gpuMatrix", class = "gpula_type_error")
  expect_error(client("new_two_by_two", 5L, 1L), "R has no arrays of type int64")
  expect_identical(x[], plain)
})
