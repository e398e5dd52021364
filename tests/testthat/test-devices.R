test_that("devices and platforms describe each other", {
  devices <- listDevices()
  expect_identical(detectPlatforms(), nrow(listPlatforms()))
  expect_identical(detectGPUs(), sum(devices$type == "gpu"))
  expect_identical(sum(vapply(listPlatforms()$index, detectCPUs, 0L)), detectCPUs())
  expect_named(
    platformInfo(), c("platformName", "platformVendor", "platformVersion", "platformExtensions")
  )
  expect_identical(platformInfo(), platformInfo(currentPlatform()$platform_index))
  expect_true(deviceOf(gpuVector(1L)) == currentDevice()$id)
  info <- if (currentDevice()$type == "gpu") gpuInfo() else cpuInfo()
  expect_identical(info$deviceName, currentDevice()$name)
})

test_that("a profile shows in the device's description", {
  found <- in_new_process(unclass(currentDevice()), GPULA_PROFILE = "radeon")
  expect_identical(found[c("type", "profile")], list(type = "gpu", profile = "radeon"))
  expect_lte(found$max_argument_bytes, 1024)
  expect_identical(found$has_slow_double, found$has_double)
})

test_that("bad selectors are refused, with the choices", {
  expect_error(platformInfo(99L), "platform 99", class = "gpula_error")
  expect_error(detectGPUs(0), "platform 0", class = "gpula_error")
  expect_error(detectGPUs(1:2), "one number or selector", class = "gpula_error")
  expect_error(setDevice("abacus"), currentDevice()$id, class = "gpula_error")
  expect_error(gpuVector(1, device = 1), "selector", class = "gpula_error")
})

test_that("with no driver the package loads, counts nothing and says why", {
  found <- in_new_process(
    list(
      gpus = detectGPUs(), devices = listDevices(), contexts = listContexts(), doctor = gpuDoctor(),
      error = tryCatch(gpuVector(1), error = identity)
    ),
    no_drivers()
  )
  expect_identical(c(found$gpus, nrow(found$devices), nrow(found$contexts)), c(0L, 0L, 0L))
  expect_false(found$doctor$ok)
  expect_s3_class(found$error, "gpula_device_error")
  expect_match(conditionMessage(found$error), "gpuDoctor()", fixed = TRUE)
})

test_that("the doctor sees a product computed", {
  diagnosis <- gpuDoctor()
  expect_true(currentDevice()$id %in% diagnosis$working_devices)
  expect_output(print(diagnosis), currentDevice()$id)
})

test_that("a GPU behind other platforms is the default, and arrays stay on their devices", {
  vendors <- file.path("/etc/OpenCL/vendors", c("mesa.icd", "pocl.icd", "rusticl.icd"))
  skip_if_not(all(file.exists(vendors)), "needs Mesa's and PoCL's drivers")
  folder <- tempfile()
  dir.create(folder)
  file.copy(vendors, folder)
  found <- in_new_process(
    {
      problem <- function(code) tryCatch(code, condition = conditionMessage)
      warning <- problem(gpuVector(0.5))
      a <- gpuMatrix(c(1, 2, 3, 4), 2)
      b <- withDevice("pocl", gpuMatrix(c(1, 2, 3, 4), 2))
      list(
        gpus = detectGPUs(), default = currentDevice()$id, warning = warning, square = (a %*% a)[],
        types = c(typeof(a), typeof(b)), mixed = problem(a + b), picked = (a[c(2, 1), ] > 1)[],
        double = problem(gpuVector(1, type = "double")), moved = (toDevice(a, "pocl") + b)[],
        after = setPlatform("pocl")$name
      )
    },
    OCL_ICD_VENDORS = folder, RUSTICL_ENABLE = "llvmpipe", RUSTICL_DEVICE_TYPE = "gpu",
    GPULA_DEVICE = "", GPULA_PROFILE = ""
  )
  m <- matrix(c(1, 2, 3, 4), 2)
  expect_identical(found[c("gpus", "default")], list(gpus = 1L, default = "rusticl:gpu:0"))
  expect_match(found$warning, "no double precision")
  expect_identical(found$types, c("float", "double"))
  expected <- list(square = m %*% m, moved = 2 * m, picked = m[2:1, ] > 1)
  expect_identical(found[names(expected)], expected)
  expect_match(found$mixed, "rusticl:gpu:0.*pocl:cpu:0.*toDevice")
  expect_match(found$double, "pocl:cpu:0")
  expect_identical(found$after, "Portable Computing Language")
})

test_that("the package works without being attached", {
  expect_identical(
    in_new_process(
      {
        x <- gpula::gpuMatrix(1:4, 2)
        gpula::colSums(gpula::crossprod(x) + x %*% x)[]
      },
      attach = FALSE
    ),
    c(33, 73)
  )
})
