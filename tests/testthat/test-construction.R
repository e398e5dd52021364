test_that("gpuMatrix() lays data out as matrix() does", {
  for (arguments in list(
    list(1:6, 2), list(1:6, ncol = 2), list(1:6, 2, 3, byrow = TRUE), list(1:2, 2, 2), list(1:3),
    list(7L, 2, 3), list(NA, 1, 2), list(integer(), 0, 3), list(integer(), 2, 2),
    list(matrix(1:6, 2), 3), list(1:2, 1, dimnames = list("a", c("b", "c")))
  )) {
    expect_identical(do.call(gpuMatrix, arguments)[], do.call(matrix, arguments))
  }
  expect_warning(gpuMatrix(1:5, 2, 2), "data length \\[5\\]")
  expect_identical(gpuMatrix(nrow = 1, ncol = 2)[], matrix(0, 1, 2))
  expect_identical(gpuVector(length = 2L)[], c(0, 0))
  expect_identical(gpuVector(seq.int(0, 999))[], 0:999)
})

test_that("data keeps its type unless one is stated", {
  skip_without_double()
  types <- vapply(list(TRUE, 1L, 1, 1i), function(x) typeof(gpuVector(x)), "")
  expect_identical(types, c("logical", "integer", "double", "dcomplex"))
  expect_identical(gpuVector(c(0.1, NA), type = "float")[], c(0.100000001490116119, NA))
  expect_identical(gpuVector(gpuVector(1:2), type = "double")[], c(1, 2))
  expect_identical(gpuVector(c(1, NA), type = "integer")[], c(1L, NA))
  expect_warning(expect_identical(gpuVector(1 + 2i, type = "double")[], 1), "imaginary")
})

test_that("data frames, tables and time series are taken as they are", {
  skip_without_double()
  expect_identical(gpuMatrix(mtcars)[], as.matrix(mtcars))
  counts <- table(mtcars$cyl, mtcars$am)
  expect_identical(gpuMatrix(counts)[], unclass(counts))
  expect_identical(gpuVector(table(mtcars$am))[], c("0" = 19L, "1" = 13L))
  expect_identical(gpuVector(Nile)[], as.vector(Nile))
  expect_identical(colMeans(gpuMatrix(EuStockMarkets))[] > 0, colMeans(EuStockMarkets) > 0)
  expect_identical((gpuMatrix(cars) - cars)[], as.matrix(cars) * 0)
})

test_that("bad input is refused by name", {
  refused <- function(code, text) expect_error(code, text, class = "gpula_error")
  refused(gpuMatrix(iris), "column \"Species\" is of class factor")
  refused(gpuMatrix(letters), "class character")
  refused(gpuVector(Sys.Date()), "class Date")
  refused(gpuVector(sum), "class function")
  refused(gpuMatrix(Titanic), "4 x 2 x 2 x 2")
  refused(gpuMatrix(1, -1, 2), "'nrow'.*-1")
  refused(gpuMatrix(1, type = "half"), "\"half\" is not one of")
  refused(gpuVector(0.5, type = "integer"), "fractional")
  refused(gpuMatrix(0, 1e6, 1e6), "does not fit")
  refused(new("gpuMatrix")[], "holds no device array")
})

test_that("printing shows a corner, the type and the device", {
  x <- gpuMatrix(1:1e4, 100, dimnames = list(NULL, paste0("c", 1:100)))
  traffic <- counted(text <- capture.output(x))
  expect_identical(text[1L], paste("<gpuMatrix> 100 x 100 integer on", currentDevice()$id))
  expect_identical(text[2:8], capture.output(x[][1:6, 1:6]))
  expect_identical(traffic$bytes_downloaded, 36 * 4)
  expect_output(print(gpuVector(c(a = TRUE))), "a *\nTRUE")
  expect_output(print(gpuMatrix(0, 0, 2)), "0 x 2")
  expect_output(str(list(x = x)), "int \\[1:100, 1:100\\] on .*: 1 2 3 4 5 ...")
})

test_that("plots fetch what they draw", {
  pdf(NULL)
  on.exit(dev.off())
  speed <- gpuVector(cars$speed)
  plot(speed, gpuVector(cars$dist), xaxs = "i", yaxs = "i")
  expect_identical(par("usr"), c(range(cars$speed), range(cars$dist)))
  image(gpuMatrix(volcano), xlim = c(0, 2))
  expect_identical(par("usr")[1:2], c(0, 2))
  expect_identical(hist(speed)$counts, hist(cars$speed)$counts)
  expect_identical(hist(speed, plot = FALSE)$xname, "speed")
})

test_that("random arrays follow set.seed() and their distributions", {
  set.seed(3)
  first <- gpuRnorm(c(200, 100), 5, 2)
  second <- gpuRnorm(c(200, 100), 5, 2)
  set.seed(3)
  expect_identical(gpuRnorm(c(200, 100), 5, 2)[], first[])
  expect_false(identical(first, second))
  expect_gt(ks.test(unique(as.vector(first)), "pnorm", 5, 2)$p.value, 0.001)
  expect_gt(ks.test(unique(gpuRunif(5000, -1, 3)[]), "punif", -1, 3)$p.value, 0.001)
  expect_setequal(gpuRandInt(500, -2, 2)[], -2:2)
})
