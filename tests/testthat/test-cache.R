test_that("the cache is where CRAN allows, and tuning in the usual folder is still read", {
  skip_on_cran()
  caches <- tempfile()
  usual <- file.path(caches, "gpula")
  own <- file.path(caches, "R", "gpula")
  stamps <- function(folder) file.mtime(list.files(folder, recursive = TRUE, full.names = TRUE))
  # Gives the number of records in the session's temporary folder.
  compute <- function(chosen = "", checking = "") {
    in_new_process(
      XDG_CACHE_HOME = caches, R_USER_CACHE_DIR = "", GPULA_CACHE_DIR = chosen,
      `_R_CHECK_PACKAGE_NAME_` = checking,
      code = {
        stopifnot(gpuDoctor()$ok)
        length(list.files(file.path(tempdir(), "gpula"), recursive = TRUE))
      }
    )
  }
  expect_gt(compute(checking = "gpula"), 0L)
  expect_false(any(dir.exists(c(usual, own))))

  expect_identical(compute(), 0L)
  expect_gt(length(stamps(file.path(own, "devices"))), 0L)
  expect_false(dir.exists(usual))

  unlink(own, recursive = TRUE)
  expect_identical(compute(chosen = usual, checking = "gpula"), 0L)
  stored <- stamps(usual)
  compute()
  expect_length(stamps(file.path(own, "devices")), 0L)
  expect_identical(stamps(usual), stored)
})
