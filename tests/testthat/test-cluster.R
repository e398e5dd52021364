test_that("workers on two devices compute a covariance, through parallel and through future", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not(file.exists("/etc/OpenCL/vendors/rusticl.icd"))
  set.seed(1)
  x <- matrix(rnorm(600), ncol = 6)
  variables <- c(RUSTICL_ENABLE = "llvmpipe", RUSTICL_DEVICE_TYPE = "gpu", GPULA_PROFILE = "")
  found <- in_new_process(variables, code = {
    cluster <- makeDeviceCluster(c("pocl", "rusticl"))
    scores <- scale(matrix(.(as.vector(x)), ncol = 6), scale = FALSE)
    halves <- list(scores[1:50, ], scores[51:100, ])
    work <- function(rows) {
      products <- crossprod(gpuMatrix(rows, type = "float"))
      list(id = deviceOf(products)$id, products = products)
    }
    by_parallel <- parallel::clusterApply(cluster, halves, work)
    future::plan(future::cluster, workers = cluster)
    by_future <- future::value(lapply(halves, function(rows) future::future(work(rows))))
    parallel::stopCluster(cluster)
    lapply(list(by_parallel, by_future), function(parts) {
      total <- parts[[1L]]$products + parts[[2L]]$products
      list(ids = vapply(parts, `[[`, "", "id"), covariance = (total / 99)[])
    })
  })
  expect_identical(found[[1L]]$ids, c("pocl:cpu:0", "rusticl:gpu:0"))
  for (each in found) expect_equal(each$covariance, cov(x), tolerance = 1e-5)
})

test_that("a default cluster never mixes precisions, and says when it has no doubles", {
  skip_on_cran()
  skip_if_not(file.exists("/etc/OpenCL/vendors/rusticl.icd"))
  vendors <- tempfile()
  dir.create(vendors)
  file.copy(file.path("/etc/OpenCL/vendors", c("pocl.icd", "rusticl.icd")), vendors)
  default_cluster <- function(profile) {
    in_new_process(
      OCL_ICD_VENDORS = paste0(vendors, "/"), OCL_ICD_FILENAMES = "", RUSTICL_ENABLE = "llvmpipe",
      RUSTICL_DEVICE_TYPE = "gpu", GPULA_DEVICE = "pocl", GPULA_PROFILE = profile,
      code = {
        warned <- tryCatch(makeDeviceCluster(), gpula_warning = conditionMessage)
        cluster <- suppressWarnings(makeDeviceCluster())
        ids <- unlist(parallel::clusterEvalQ(cluster, currentDevice()$id))
        parallel::stopCluster(cluster)
        list(ids = ids, warned = warned)
      }
    )
  }
  mixed <- default_cluster("geforce")
  expect_identical(mixed$ids, "pocl:cpu:0")
  expect_match(mixed$warned, "leaves out rusticl:gpu:0")
  floats <- default_cluster("")
  expect_identical(floats$ids, "rusticl:gpu:0")
  expect_match(floats$warned, "about 7 digits")
})

test_that("no worker starts for a device that does not exist", {
  expect_error(makeDeviceCluster("no-such-device"), "no-such-device", class = "gpula_error")
  expect_error(makeDeviceCluster(2), "must be selectors", class = "gpula_error")
})
