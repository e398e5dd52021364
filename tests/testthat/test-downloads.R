with_policy <- function(policy, code) {
  old <- options(gpula.download = policy)
  on.exit(options(old))
  code
}

large <- function() gpuMatrix(1L, 1000, 500)

test_that("the option names the call that downloads a large array unasked", {
  x <- large()
  expect_warning(
    with_policy("warn", stats::pexp(x)), "^pexp\\(x\\) downloads 2 MB",
    class = "gpula_warning"
  )
  x <- large()
  for (call in alist(apply(x, 2, toString), base::rowSums(x), sprintf("%d", x))) {
    failure <- tryCatch(with_policy("error", eval(call)), error = identity)
    expect_s3_class(failure, "gpula_download_error")
    expect_match(conditionMessage(failure), sub("base::", "", deparse(call)), fixed = TRUE)
  }
  expect_identical(sum(x), 500000L)
  expect_error(with_policy("loud", stats::pexp(x)), "gpula.download", class = "gpula_error")
})

test_that("downloads that are asked for, or small, pass", {
  x <- large()
  calls <- alist(
    x[], x[, ], as.matrix(x), as.vector(x), as.numeric(x), as.data.frame(x),
    lapply(list(x), as.matrix), serialize(x, NULL), serialize(x, NULL, version = 2),
    capture.output(x), stats::pexp(x[1, ])
  )
  for (call in calls) expect_silent(with_policy("error", eval(call)))
})

test_that("by default, only the first download of over 100 MB is mentioned", {
  said <- in_new_process({
    read <- function(count) {
      x <- gpuVector(0L, count)
      capture.output(invisible(base::which.max(x)), type = "message")
    }
    lapply(c(2e7, 2.6e7, 2.6e7), read)
  })
  expect_identical(lengths(said), c(0L, 1L, 0L))
  expect_match(said[[2L]], "which.max(x) downloads 104 MB", fixed = TRUE)
})
