synchronize <- function(...) {
  invisible(.Call(C_synchronize, lapply(list(...), checked_device_array, "synchronize")))
}

gpuStats <- function(device = NULL) .Call(C_counters, selector(device))

memoryLimit <- function(device = NULL) .Call(C_memory_limit, selector(device))

setMemoryLimit <- function(bytes, device = NULL) {
  earlier <- memoryLimit(device)
  .Call(C_set_memory_limit, selector(device), checked_counts(bytes, "bytes"))
  invisible(earlier)
}

releaseCachedMemory <- function(device = NULL) {
  collect_garbage(full = TRUE)
  invisible(.Call(C_release_cached_memory, selector(device)))
}

productTier <- function(type = "double", device = NULL) {
  .Call(C_product_tier, selector(device), checked_type(type))
}

gpuTune <- function(seconds = 60, device = NULL) {
  as_data_frame(
    .Call(C_tune, selector(device), checked_counts(seconds, "seconds", lowest = 1)),
    list(type = "", kernel = "", candidates_tried = 0L, gflops_before = 0, gflops_after = 0)
  )
}

gpuWarmUp <- function(types = NULL, device = NULL) {
  invisible(.Call(C_warm_up, selector(device), lapply(types, checked_type)))
}

gpuBenchmark <- function(seconds = 60, device = NULL) {
  result <- .Call(C_benchmark, selector(device), checked_counts(seconds, "seconds", lowest = 1))
  cat(result$report)
  invisible(result)
}
