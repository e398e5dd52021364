# gpuR's way to call a file of kernels, on top of gpuKernel()'s.

setup_opencl <- function(objects, intents, queues, kernel_maps = NULL) {
  if (is.null(kernel_maps)) kernel_maps <- names(objects)
  kinds <- c("gpuVector", "vclVector", "gpuMatrix", "vclMatrix", "scalar")
  if (!all(objects %in% kinds)) abort("setup_opencl: each object must be one of ", toString(kinds))
  if (!all(intents %in% c("IN", "OUT", "INOUT"))) {
    abort("setup_opencl: each intent must be IN, OUT or INOUT, not ", toString(intents))
  }
  if (any(lengths(list(intents, queues, kernel_maps)) != length(objects))) {
    abort("setup_opencl: each of the ", length(objects), " objects needs an intent, queue and name")
  }
  data.frame(
    object = unname(objects), intents = intents,
    queues = vapply(queues, paste, "", collapse = ",", USE.NAMES = FALSE), map = unlist(kernel_maps)
  )
}

# Arrays have no padding, so the internal sizes are the true ones.
implied_sizes <- function(arrays) {
  sizes <- list()
  for (name in names(arrays)) {
    extent <- extent_of(arrays[[name]])
    axes <- if (length(extent) > 1L) seq_along(extent)
    sizes[paste0(name, "_size", axes)] <- extent
    sizes[paste0(name, "_internal_size", axes)] <- extent
  }
  sizes
}

run_mapped_kernel <- function(kernel, values, outputs) {
  arrays <- Filter(is_device, values)
  values <- c(values, implied_sizes(arrays))
  for (name in setdiff(kernel$parameters, names(values))) {
    abort("kernel ", kernel$name, ": parameter ", name, " is neither in cl_args nor a size")
  }
  guide <- arrays[[c(intersect(outputs, kernel$parameters), names(arrays))[1L]]]
  asks <- function(axis) grepl(sprintf("get_(global|group)_id *\\( *%d", axis), kernel$source)
  global <- if (asks(1L)) c(NROW(guide), NCOL(guide)) else if (asks(0L)) length(guide) else 1
  .Call(C_run_kernel, kernel, values[kernel$parameters], global, numeric(), TRUE)
}

custom_opencl <- function(kernel, cl_args, type, envir = globalenv()) {
  checked_type(type)
  source <- kernel_source(kernel)
  queues <- unique(unlist(strsplit(cl_args$queues, ",", fixed = TRUE)))
  kernels <- lapply(queues, function(name) described_kernel(source, name, "", NULL))
  caller <- function() {
    values <- lapply(stats::setNames(nm = cl_args$map), get, environment())
    for (each in kernels) run_mapped_kernel(each, values, cl_args$map[cl_args$intents != "IN"])
  }
  formals(caller) <- stats::setNames(rep(alist(x = ), nrow(cl_args)), cl_args$map) # nolint
  assign(sub("\\.[^.]*$", "", basename(kernel)), caller, envir)
  invisible(caller)
}
