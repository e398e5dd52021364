stored_values <- list(
  matrix = matrix(c(1.5, NA, NaN, -Inf, 0, 1e-300), 2, dimnames = list(r = c("a", "b"), c = NULL)),
  float = c(one = 0.25, two = NA), integer = matrix(c(1L, NA), 1), logical = c(TRUE, NA),
  complex = c(1i, 2), empty = matrix(0, 0, 2)
)

test_that("a file of format 1 opens whole, with a device or without", {
  file <- normalizePath(test_path("fixtures", "format-1.rds"))
  stored <- readRDS(file)
  held <- has_double | !vapply(stored, typeof, "") %in% c("double", "dcomplex")
  expect_identical(
    lapply(stored[held], function(x) (x * 1L)[]), lapply(stored_values[held], `*`, 1L)
  )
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
  skip_without_double()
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
  bytes <- serialize(gpuVector(1:9), NULL)
  bytes[grepRaw("gpulaARR", bytes) + 59L] <- as.raw(255)
  expect_error(unserialize(bytes), "damaged", class = "gpula_error")
  copy <- readRDS(test_path("fixtures", "format-1.rds"))$integer
  attr(copy, "handle")[60] <- as.raw(255)
  expect_error(copy + 1L, "damaged", class = "gpula_error")
})

test_that("stored doubles print, convert and are saved again with no doubles, or no device", {
  files <- normalizePath(test_path("fixtures", c("format-1.rds", "sparse-format-1.rds")))
  sparse <- matrix(c(0, NA, 1.5, 0, 0, -2), 2, dimnames = list(c("a", "b"), NULL))
  for (variables in list(no_drivers(), c(GPULA_PROFILE = "arc"))) {
    found <- in_new_process(variables, code = {
      all <- c(readRDS(.(files[1L])), sparse = readRDS(.(files[2L])))
      again <- unserialize(serialize(all, NULL, version = 2))
      list(
        text = capture.output(all$matrix, all$complex, all$sparse, str(all$matrix)),
        again = lapply(again, as.matrix), same = identical(all$matrix, again$matrix),
        converted = if (detectGPUs() > 0) {
          list(
            (gpuMatrix(all$matrix, type = "float") * 2)[],
            gpuVector(all$complex, type = "fcomplex")[],
            as.matrix(gpuSparseMatrix(all$sparse, type = "float")),
            gpuMatrix(all$sparse, type = "float")[],
            typeof(suppressWarnings(gpuVector(all$matrix))),
            grepl("type = \"float\"", tryCatch(all$matrix + 1, error = conditionMessage))
          )
        }
      )
    })
    expect_identical(found$text[1:5], c(
      "<gpuMatrix> 2 x 3 double on the host", capture.output(stored_values$matrix)
    ))
    expect_match(found$text, "2 x 3 double with 3 entries on the host", all = FALSE)
    expect_identical(found$again, lapply(c(stored_values, list(sparse = sparse)), as.matrix))
    expect_true(found$same)
  }
  rounded <- replace(stored_values$matrix, 6, 0)
  expect_identical(found$converted, list(2 * rounded, c(1i, 2), sparse, sparse, "float", TRUE))
})

test_that("a stored array prints as it did before it was saved", {
  x <- gpuMatrix(1:400, 20, dimnames = list(NULL, letters[1:20]))
  for (each in list(x, t(x), x[, 1], `dim<-`(x, c(2, 10, 20)))) {
    copy <- unserialize(serialize(each, NULL))
    expect_identical(capture.output(copy)[-1L], capture.output(each)[-1L])
    expect_output(str(copy), paste(head(as.vector(each), 5), collapse = " "))
  }
})

test_that("arrays and factorisations that were saved as objects with slots compute as before", {
  skip_without_double()
  m <- matrix(c(4, 1, 2, 1, 3, 0, 2, 0, 5), 3, dimnames = list(letters[1:3], LETTERS[1:3]))
  for (file in c("results-format-1.rds", "results-format-1-version-2.rds")) {
    old <- readRDS(test_path("fixtures", file))
    expected <- list(
      matrix = m, long = 1:100, vcl = m, transposed = t(matrix(1:6, 2)),
      cube = array(1:8, c(2, 2, 2)), block = unname(m[1:2, 2:3]), scaled = scale(m)
    )
    uses <- alist(
      x[], x + 1L, x[2], x[-1], sum(x), unname(x), dim(x), length(x), anyNA(x),
      is.atomic(x + 0L), is.vector(x), matrix(x), na.omit(x), paste(x), `[<-`(x, 1, 0L)
    )
    for (use in uses) {
      found <- lapply(old[names(expected)], function(x) to_plain(eval(use)))
      wanted <- lapply(expected, function(x) eval(use))
      expect_equal(found, wanted, tolerance = 1e-6, label = deparse(use))
    }
    expect_s4_class(old$vcl * 2, "fvclMatrix")
    expect_equal(apply(old$matrix, 1, sum)[], rowSums(m))
    for (system in old[c("matrix", "qr", "lu", "sparse")]) {
      expect_equal(as.vector(solve(system, 1:3)), unname(solve(m, 1:3)), tolerance = 1e-6)
    }
    expect_equal(old$eigen$values[], eigen(m)$values)
    expect_equal(abs(predict(old$prcomp)[]), abs(prcomp(m)$x), tolerance = 1e-6)
    x <- old$long
    inplace(`+`, x, 1L)
    expect_identical(unserialize(serialize(x, NULL))[], 2:101)
  }
})
