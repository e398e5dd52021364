# Runs `code` in a fresh R process with gpula attached, and returns its value.
in_new_process <- function(code, ..., attach = TRUE) {
  files <- c(script = tempfile(fileext = ".R"), value = tempfile())
  on.exit(unlink(files))
  code <- do.call(bquote, list(substitute(code), parent.frame()))
  program <- bquote({
    if (.(attach)) library(gpula, warn.conflicts = FALSE)
    saveRDS(.(code), .(files[["value"]]))
  })
  writeLines(deparse(program), files[["script"]])
  variables <- c(..., R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "")
  output <- system2(
    file.path(R.home("bin"), "Rscript"), shQuote(files[["script"]]),
    env = paste0(names(variables), "=", shQuote(variables)), stdout = TRUE, stderr = TRUE,
    timeout = 300
  )
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  readRDS(files[["value"]])
}

# The variables under which a process finds no OpenCL driver.
no_drivers <- function() {
  empty <- tempfile()
  dir.create(empty)
  c(
    OCL_ICD_VENDORS = empty, OCL_ICD_FILENAMES = "", GPULA_DEVICE = "", GPULA_DRIVERS = "",
    GPULA_PROFILE = ""
  )
}

# How much each counter rises while `code` runs.
counted <- function(code) {
  synchronize()
  before <- unlist(gpuStats())
  force(code)
  as.list(unlist(gpuStats()) - before)
}
