# A device array is a real vector, which R's own code may wrap, copy, read and write.

# R wraps a vector of 64 elements or more to change its attributes, and copies a shorter one.
sizes <- c(6L, 600L)

test_that("asking about an array, or setting its attributes, moves no data", {
  for (size in sizes) {
    x <- gpuMatrix(seq_len(size), 2)
    rise <- counted({
      y <- x
      attr(y, "unit") <- "m"
      colnames(y) <- seq_len(ncol(y))
      z <- structure(y, dim = c(3L, size / 3L), note = 1)
      facts <- list(attr(z, "dim"), length(unclass(z)), is(z, "gpuMatrix"), base::typeof(z))
      synchronize(z <- z + 1L)
    })
    expect_identical(c(rise$bytes_downloaded, rise$bytes_uploaded), c(0, 0))
    expect_identical(facts, list(c(3L, size %/% 3L), size, TRUE, "integer"))
    expect_identical(z[], structure(matrix(seq_len(size) + 1L, 3), unit = "m", note = 1))
    expect_identical(x[], matrix(seq_len(size), 2))
  }
})

test_that("a function that copies attributes leaves host data, which is the truth", {
  for (type in c("integer", real_type, "float")) {
    x <- gpuMatrix(1:6, 2, type = type)
    p <- stats::pexp(x)
    expected <- stats::pexp(matrix(1:6, 2))
    expect_s4_class(p, "gpuMatrix")
    expect_identical(counted(values <- p[])$bytes_uploaded, 0)
    expect_identical(values, expected)
    expect_equal((p * x)[], expected * 1:6, tolerance = 1e-6)
    p[1] <- 0
    expect_equal(p[], replace(expected, 1, 0), tolerance = 1e-6)
  }
})

test_that("writes on the host and on the device are both seen", {
  for (size in sizes) {
    values <- seq_len(size)
    x <- gpuVector(values)
    for (turn in 1:3) {
      kept <- list(x, values)
      # Without the class, R's own code does the writing.
      bare <- unclass(x)
      bare[turn] <- values[turn] <- -turn
      x <- asS4(`attr<-`(bare, "class", class(x)))
      expect_identical((x + 0L)[], values)
      expect_identical(c(0L, x), c(0L, values))
      x[size] <- values[size] <- turn
      expect_identical(c(0L, x), c(0L, values))
      inplace(`+`, x, 1L)
      expect_identical(c(0L, x), c(0L, values <- values + 1L))
      expect_identical(list(kept[[1L]][], c(0L, kept[[1L]])), list(kept[[2L]], c(0L, kept[[2L]])))
    }
  }
})

test_that("values are downloaded once, however they are read", {
  x <- gpuVector(1:1000)
  expect_identical(counted(for (i in 1:3) c(sprintf("%d", x), max(0L, -1L)))$bytes_downloaded, 4000)
})

test_that("host copies do not pile up", {
  skip_if_not(file.exists("/proc/self/status") && nzchar(Sys.getenv("GPULA_TEST_ALL")))
  resident <- function() {
    line <- grep("^RssAnon", readLines("/proc/self/status"), value = TRUE)
    1024 * as.double(gsub("\\D", "", line))
  }
  arrays <- lapply(1:12, function(i) gpuVector(i, 2^24, type = "integer"))
  do.call(synchronize, arrays)
  before <- resident()
  old <- options(gpula.download = "silent")
  on.exit(options(old))
  for (turn in 1:2) {
    expect_identical(vapply(arrays, function(x) base::which.max(base::tabulate(x)), 0L), 1:12)
  }
  expect_lt(resident() - before, 5 * 2^26)
})

test_that("assignment writes in place to an array that nothing else holds", {
  skip_if_not_installed("Matrix")
  # Matrix's S4 methods change how R calls ours, for the rest of a process.
  outcomes <- in_new_process({
    writes <- alist(x[i, 2] <- i, x[, 3] <- i, x[c(9, 7)] <- i, x[[8]] <- i)
    update <- quote(x[c(1, 9)] <- x[c(1, 9)] + 0L * sum(x[, 2] + 1L))
    outcome <- function(steps, prepare = identity) {
      x <- gpuMatrix(0L, 500, 400)
      x[1] <- 1L
      invisible(gc())
      before <- gpuStats()$bytes_in_use
      eval(prepare(call("for", quote(i), 1:5, as.call(c(as.name("{"), steps)))))
      c(rise = gpuStats()$bytes_in_use - before, total = sum(x))
    }
    alone <- rbind(outcome(c(writes, update)), outcome(c(writes, update), compiler::compile))
    loadNamespace("Matrix")
    # From now on, a read in uncompiled code leaves R counting x as shared.
    rbind(alone, outcome(writes), outcome(c(writes, update), compiler::compile))
  })
  expect_lt(max(outcomes[, "rise"]), 1e5)
  expect_identical(outcomes[, "total"], rep(1 + 15 + 2500 + 15, 4))
})

test_that("assignment never reaches another holder", {
  changed <- function(x) {
    x[1] <- 0L
    x
  }
  holders <- alist(
    x, list(x), as.environment(list(x = x)), structure(x, unit = "m"), unclass(x), x + 0L, t(x),
    rev(x), setNames(x, NULL), matrix(x), array(x, c(1, 1, length(x))), na.omit(x), c(0L, x),
    (function(kept) {
      force(kept)
      function() kept
    })(x)
  )
  values_in <- function(held) {
    if (is.function(held)) held <- held()
    if (!is.atomic(held)) held <- as.list(held)[[1L]]
    sort(setdiff(as.vector(held), 0L))
  }
  for (size in sizes) {
    for (holder in holders) {
      x <- gpuVector(seq_len(size))
      x[2] <- 2L
      held <- eval(holder)
      changed(x)
      nested <- list(inner = x)
      nested$inner[3] <- 0L
      x[4] <- 0L
      x[c(6, 5)] <- 0L
      expect_identical(values_in(held), seq_len(size), label = deparse1(holder))
      expect_identical(x[], replace(seq_len(size), 4:6, 0L))
      expect_identical(nested$inner[], replace(seq_len(size), 3, 0L))
    }
    x <- gpuVector(seq_len(size))
    x[length(early <- x)] <- 0L
    expect_identical(early[], seq_len(size))
  }
})

test_that("S3 methods for matrices and numbers serve device arrays", {
  kind <- function(x) UseMethod("kind")
  kind.matrix <- function(x) "matrix"
  kind.numeric <- function(x) "numeric"
  kind.default <- function(x) "other"
  arrays <- list(gpuMatrix(1L), vclVector(1L), gpuVector(1, type = "float"), gpuVector(TRUE))
  expect_identical(
    vapply(arrays, function(x) kind(x), ""), c("matrix", "numeric", "numeric", "other")
  )
})

test_that("positions in any order pick and replace as in base R", {
  expect_as_base_r(types = c("double", "integer"), alist(
    V[g], X[g], t(X)[g], X[g, ], X[, g], X[g, g], X[1, g], X[g, 2.9], X[2:3, 1:2], Y[c(2, 1), 1:2],
    `[<-`(V, g, W), `[<-`(t(X), g, 0L), `[<-`(X, g, 2, W), `[<-`(X, 2:1, c(1, 1), Y[1:4]),
    `[<-`(X, , 2:1, 1L)
  ), scenarios_run = scenarios[scenarios$rows == 7, ])
})

test_that("a subclass takes an array, and a copied class still prints and fetches", {
  where <- new.env()
  kinship <- setClass(
    "Kinship", contains = "gpuMatrix", slots = c(unit = "character"), where = where
  )
  on.exit(removeClass("Kinship", where))
  x <- gpuMatrix(1:4, 2)
  k <- kinship(x, unit = "m")
  expect_identical(
    list(k@unit, sum(k * 2L), dim(k), class(x)[1L]), list("m", 20L, dim(x), "igpuMatrix")
  )
  copy <- `attributes<-`(4:1, attributes(x))
  expect_identical(copy[], matrix(4:1, 2))
  expect_identical(capture.output(symnum(x > 1L)), capture.output(symnum(x[] > 1L)))
})
