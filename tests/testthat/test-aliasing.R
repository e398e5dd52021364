add_one <- gpuKernel("kernel void add_one(global int* x) { x[get_global_id(0)] += 1; }")

# Each gives a modified copy or a result, of a plain matrix as of a device one.
derivations <- alist(
  `colnames<-`(x, 1:3), `rownames<-`(x, 1:3), `dimnames<-`(x, list(1:3, NULL)), `dim<-`(x, dim(x)),
  `dim<-`(x, NULL), setNames(c(x), 1:9), `attr<-`(x, "unit", "m"), structure(x, unit = "m"), t(x),
  t(t(x)), drop(x), aperm(x, 1:2), rev(x), c(x), +x, x + 0L, x[1:3, ], head(x, 9), cbind(x),
  rep(x, 1), rep_len(x, 9), pmax(x), ifelse(x > -99L, x, 0L), scale(x, FALSE, FALSE), diag(x),
  `[<-`(x, 0, 0L), `[<-`(x, 0, 0, 0L), round(x)
)

# These keep the values, and have no counterpart in base R.
conversions <- alist(
  gpuMatrix(x), vclMatrix(x), as.gpuMatrix(x), deepcopy(x), toDevice(x, deviceOf(x)),
  as(x, "gpuMatrix"), `comment<-`(x, "a"), unserialize(serialize(x, NULL)), as.vclVector(x)
)

# Each prepares to write to `x` in place, and gives the write and its effect on a plain matrix.
writers <- list(
  inplace = function(x) list(function() inplace(`+`, x, 1L), function(m) m + 1L),
  permute = function(x) list(function() permute(x, 1, c(2, 3, 1)), function(m) m[c(2, 3, 1), ]),
  kernel = function(x) list(function() add_one(x), function(m) m + 1L),
  block = function(x) {
    part <- block(x, 1, 2, 1, 2)
    list(function() part[] <- part + 1L, function(m) `[<-`(m, 1:2, 1:2, m[1:2, 1:2] + 1L))
  },
  shared = function(x) {
    flat <- as.vclVector(x, shared = TRUE)
    list(function() add_one(flat), function(m) m + 1L)
  },
  slice = function(x) {
    part <- slice(as.vclVector(x, shared = TRUE), 4, 6)
    list(function() inplace(`+`, part, 1L), function(m) `[<-`(m, 4:6, m[4:6] + 1L))
  }
)

# Each looks at the stored bytes, and says whether `x` holds `m`.
observers <- list(
  function(x, m) identical(unserialize(serialize(x, NULL, version = 2))[], m),
  function(x, m) identical(unserialize(serialize(x, NULL, version = 3))[], m),
  function(x, m) base::identical(list(x), list(gpuMatrix(m))),
  function(x, m) isTRUE(all.equal(list(x), list(gpuMatrix(m)))),
  function(x, m) identical(serialize(x, NULL), serialize(t(gpuMatrix(t(m))), NULL))
)

test_that("a modified copy keeps its values through every kind of write", {
  m <- matrix(1:9, 3)
  expected <- c(lapply(derivations, eval, list(x = m), base_functions), rep(list(m), 8), list(1:9))
  for (name in names(writers)) {
    x <- gpuMatrix(m)
    same <- x
    derive <- function() lapply(c(derivations, conversions), eval, list(x = x), globalenv())
    before <- derive()
    writer <- writers[[name]](x)
    after <- derive()
    writer[[1L]]()
    for (copies in list(before, after)) {
      expect_equal(lapply(copies, as.vector), lapply(expected, as.vector), label = name)
    }
    expect_identical(list(x[], same[]), rep(list(writer[[2L]](m)), 2), label = name)
  }
})

test_that("saving and comparing see each write, to a parent or to its window", {
  for (name in names(writers)) {
    m <- matrix(1:9, 3)
    x <- gpuMatrix(m)
    writer <- writers[[name]](x)
    window <- block(x, 1, 3, 1, 3)
    for (observer in observers) {
      expect_true(observer(x, m), label = name)
      serialize(window, NULL, version = 2)
      writer[[1L]]()
      m <- writer[[2L]](m)
      expect_true(observer(x, m), label = name)
      expect_identical(unserialize(serialize(window, NULL, version = 2))[], m, label = name)
    }
  }
})

test_that("random histories of copies, writes and collections match plain matrices", {
  keeping_shape <- alist(
    `attr<-`(x, "unit", "m"), `dimnames<-`(x, list(NULL, NULL)), t(x), x + 1L, drop(x)
  )
  set.seed(1)
  for (history in 1:5) {
    arrays <- list(gpuMatrix(1:9, 3))
    values <- list(matrix(1:9, 3))
    prepared <- list()
    for (step in 1:40) {
      i <- sample(length(arrays), 1L)
      action <- sample(c("copy", "prepare", "write", "save"), 1L)
      if (action == "copy") {
        case <- sample(keeping_shape, 1L)[[1L]]
        arrays <- c(arrays, list(eval(case, list(x = arrays[[i]]))))
        values <- c(values, list(matrix(eval(case, list(x = values[[i]])), 3)))
      } else if (action == "save") {
        saved <- unserialize(serialize(arrays[[i]], NULL, version = 2))
        expect_identical(as.vector(saved), c(values[[i]]))
      } else if (action == "prepare") {
        prepared <- c(prepared, list(c(do.call(sample(writers, 1L)[[1L]], arrays[i]), i)))
      } else if (length(prepared)) {
        writer <- sample(prepared, 1L)[[1L]]
        writer[[1L]]()
        values[[writer[[3L]]]] <- writer[[2L]](values[[writer[[3L]]]])
      }
      if (step == 20L) gc(full = FALSE)
    }
    expect_identical(lapply(arrays, as.vector), lapply(values, c))
  }
})

test_that("a block outlives its parent, and still writes through once it has names", {
  part <- block(gpuMatrix(1:9, 3), 1, 2, 1, 2)
  gc()
  expect_identical(inplace(`+`, part, 1L)[], matrix(c(2L, 3L, 5L, 6L), 2))
  x <- gpuMatrix(1:4, 2)
  part <- block(x, 1, 1, 1, 2)
  colnames(part) <- c("a", "b")
  part[] <- 0L
  expect_identical(x[], matrix(c(0L, 2L, 0L, 4L), 2))
})

test_that("a write in place copies nothing when there is no modified copy", {
  x <- gpuMatrix(matrix(1:9, 3))
  launched <- counted(for (i in 1:3) {
    add_one(x)
    x[]
  })
  expect_identical(launched$kernels_launched, 3)
})
