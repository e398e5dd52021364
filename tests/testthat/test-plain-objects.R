# Loading or attaching gpula must change nothing for plain and Matrix objects.

# Every function that gpula makes generic, gives a method or masks. A quick run takes one member of
# each group, and leaves out the functions that only get an S3 method for a class of gpula's.
extended_functions <- function(all = nzchar(Sys.getenv("GPULA_TEST_ALL"))) {
  namespace <- asNamespace("gpula")
  generics <- as.vector(getGenerics(namespace))
  groups <- Filter(isGroup, generics)
  members <- lapply(groups, getGroupMembers, recursive = TRUE)
  homes <- c("base", "stats", "utils", "methods", "graphics")
  masked <- intersect(getNamespaceExports(namespace), unlist(lapply(homes, getNamespaceExports)))
  masked <- grep("^[.]__", masked, invert = TRUE, value = TRUE)
  masked <- c(masked, "Cholesky", "expand", "expm", "lu")
  s3 <- if (all) getNamespaceInfo(namespace, "S3methods")[, 1L]
  if (!all) members <- lapply(members, `[`, 1L)
  setdiff(c(generics, unlist(members), masked, s3), c(groups, "Ops"))
}

# nolint start: object_usage_linter. These two functions quote code for other processes.
# The outcome of each call to the functions `names`, as `package::name` or else by the bare name.
# It runs in other processes.
outcomes_of <- function(names, package, with_matrix) {
  inputs <- list(m = matrix(c(4, 1, 1, 3), 2, dimnames = list(c("a", "b"), NULL)), v = c(2, NA))
  inputs <- c(inputs, list(q = base::qr(inputs$m), w = c(1, 2), f = data.frame(a = 1:2, b = 4:3)))
  arguments <- alist(
    f(), f(m), f(v), f(v > 1), f(f), f(q), f(NULL), f(2), f(m, m), f(m, w), f(w, w), f(m, 1),
    f(q, w), f(q, TRUE), f(m, "I"), f(m, "first"), f(m, 1, w), f(m, w, 1), f(v > 1, 1, 2),
    f(v, na.rm = TRUE), f(nrow = 2), f(m, triangular = TRUE), f(m, w, transpose = TRUE),
    f(m, nv = 0), f(m, only.values = TRUE), f(m > 1, arr.ind = TRUE), f(m, method = "spearman"),
    f(w, w, FUN = "+"), f(w, decreasing = TRUE), f(m, y = NULL), f(m, size = 1)
  )
  if (with_matrix) {
    inputs$D <- Matrix::Matrix(c(2, 1, 0.5, 3), 2)
    inputs$S <- Matrix::sparseMatrix(c(1, 2, 1), c(1, 2, 2), x = c(2, 3, 1))
    inputs$Q <- Matrix::qr(inputs$S)
    arguments <- c(arguments, alist(
      f(D), f(S), f(Q), f(D, D), f(S, D), f(D, w), f(m, S), f(Q, w), f(D, "I"), f(S, 1), f(S > 1),
      f(S, na.rm = TRUE), f(D, 1, w), f(D > 1, D, 0)
    ))
  }
  if (!is.null(package)) names <- intersect(names, getNamespaceExports(package))
  grDevices::pdf(NULL)
  sink(nullfile())
  on.exit(sink())
  kind_of <- function(e) if (startsWith(conditionMessage(e), "unused arg")) "unused" else "error"
  found <- new.env()
  for (name in names) {
    for (call in arguments) {
      call[[1L]] <- if (is.null(package)) as.name(name) else call("::", package, name)
      set.seed(1)
      warnings <- character()
      value <- withCallingHandlers(
        tryCatch(eval(call, inputs, globalenv()), error = kind_of),
        warning = function(warning) {
          # chkDots() quotes the call, which a mask has made.
          warnings <<- c(warnings, sub("^In .* :\n", "", conditionMessage(warning)))
          invokeRestart("muffleWarning")
        },
        message = function(message) invokeRestart("muffleMessage")
      )
      # Matrix keeps the factorisations that it has made inside their matrix.
      if (isS4(value)) attr(value, "factors") <- NULL
      if (name == "glm.fit" && is.list(value)) value$family <- NULL
      found[[deparse1(call)]] <- list(value, warnings)
    }
  }
  as.list(found, sorted = TRUE)
}
environment(outcomes_of) <- globalenv()

# Takes `steps` in a new process, and gives the outcomes wherever one is `look()`.
outcomes_along <- function(...) {
  steps <- substitute(list(...))
  names <- setdiff(extended_functions(), c("hist", "image", "plot"))
  in_new_process(attach = FALSE, {
    # R CMD check would abort on the bad arguments that some of the calls give base R.
    Sys.unsetenv(c("_R_CHECK_LENGTH_1_LOGIC2_", "_R_CHECK_LENGTH_1_CONDITION_"))
    outcomes_of <- .(outcomes_of)
    look <- function() {
      loaded <- isNamespaceLoaded("Matrix")
      attached <- "package:Matrix" %in% search()
      structure(class = "look", c(
        outcomes_of(.(names), NULL, attached), outcomes_of(.(names), "base", loaded),
        if (loaded) outcomes_of(.(names), "Matrix", TRUE)
      ))
    }
    Filter(function(step) inherits(step, "look"), .(steps))
  })
}
# nolint end

expect_same_outcomes <- function(found, expected) {
  kinds <- vapply(expected, function(each) if (is.character(each[[1L]])) each[[1L]][1L] else "", "")
  testthat::expect_gt(sum(!kinds %in% c("error", "unused")), 500)
  testthat::expect_identical(names(found), names(expected))
  # R's own implicit generics, such as crossprod's, have dots and so ignore surplus arguments.
  changed <- !mapply(base::identical, found, expected) & !kinds %in% "unused"
  # A primitive has other words for them.
  is_surplus <- vapply(found, function(each) base::identical(each[[1L]], "unused"), NA)
  changed <- changed & !(is_surplus & kinds == "error" & grepl("storage.mode<-", names(found)))
  # Given one response for two rows, stats' own code decides by memory that it never set.
  changed <- changed & !grepl("glm[.]fit[(]., 1[)]$", names(found))
  testthat::expect_identical(names(found)[changed], character())
}

test_that("no function that gpula extends changes, in either order of loading", {
  skip_if_not_installed("Matrix")
  expect_true(all(c("max.col", "norm", "cumsum", "ifelse", "rev") %in% extended_functions(TRUE)))
  expected <- outcomes_along(look(), library(Matrix), look())
  first <- outcomes_along(library(gpula), look(), library(Matrix), look())
  last <- outcomes_along(library(Matrix), loadNamespace("gpula"), look(), library(gpula), look())
  expect_same_outcomes(first[[1L]], expected[[1L]])
  for (found in c(first[2L], last)) expect_same_outcomes(found, expected[[2L]])
})

test_that("nor does any change when both packages are only loaded", {
  skip_if_not_installed("Matrix")
  skip_if_not(nzchar(Sys.getenv("GPULA_TEST_ALL")), "a wide sweep")
  expected <- outcomes_along(loadNamespace("Matrix"), look())[[1L]]
  first <- outcomes_along(loadNamespace("gpula"), loadNamespace("Matrix"), look())
  last <- outcomes_along(loadNamespace("Matrix"), loadNamespace("gpula"), look())
  for (found in c(first, last)) expect_same_outcomes(found, expected)
})
