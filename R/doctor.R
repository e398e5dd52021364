gpuDoctor <- function() {
  diagnosis <- .Call(C_diagnose)
  columns <- list(step = "", status = "", cause = "", message = "", remedy = "")
  tables <- c("findings", "unusable_gpus")
  diagnosis[tables] <- lapply(diagnosis[tables], as_data_frame, columns)
  diagnosis$ok <- length(diagnosis$working_devices) > 0L
  structure(diagnosis, class = "gpuDiagnosis")
}

print.gpuDiagnosis <- function(x, ...) {
  writeLines(trimws(x$checklist, "right"))
  invisible(x)
}
