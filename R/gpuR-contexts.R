# gpuR numbers one context for each device. Here a context's number is a row of listDevices().

platform_title <- function(platform) sprintf("%s: %s", platform$vendor, platform$version)

context_device <- function(id) {
  ids <- listDevices()$id
  if (!is.numeric(id) || length(id) != 1L || !id %in% seq_along(ids)) {
    abort("there is no context ", describe_value(id), ": listContexts() shows ", length(ids))
  }
  ids[id]
}

target_device <- function(device, ctx_id) {
  if (is.null(ctx_id)) selector(device) else context_device(ctx_id)
}

# A context has one device, so gpuR's device number can only be 1. A selector may stand for it.
indexed_device <- function(device_idx, context_idx) {
  if (!is.numeric(device_idx)) {
    return(target_device(device_idx, context_idx))
  }
  if (!base::identical(as.double(device_idx), 1)) {
    abort("there is no device ", describe_value(device_idx), " in a context. Give a selector.")
  }
  target_device(NULL, context_idx)
}

listContexts <- function() {
  devices <- listDevices()
  data.frame(
    context = seq_along(devices$id), platform = platform_title(listPlatforms())[devices$platform],
    platform_index = devices$platform - 1L, device = devices$name,
    device_index = integer(nrow(devices)), device_type = devices$type
  )
}

currentContext <- function() match(currentDevice()$id, listDevices()$id)

setContext <- function(id = 1L) {
  setDevice(context_device(id))
  invisible()
}

deviceType <- function(device_idx = NULL, context_idx = NULL) {
  device_description(indexed_device(device_idx, context_idx))$type
}

deviceHasDouble <- function(gpu_idx = NULL, context_idx = NULL) {
  device_description(indexed_device(gpu_idx, context_idx))$has_double
}

assert_has_double <- function(device_idx = NULL, context_idx = NULL, severity = "stop") {
  # The core's refusal names the devices that have doubles.
  filled(0, 0, indexed_device(device_idx, context_idx), "double")
  invisible(TRUE)
}
