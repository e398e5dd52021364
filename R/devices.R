# What the core takes for a device: a selector, a device array for its device, or NULL.
selector <- function(device) {
  if (is.null(device) || is_device(device)) {
    device
  } else if (is.list(device) && length(device$id) == 1L) {
    device$id
  } else if (is.character(device) && length(device) == 1L && !is.na(device)) {
    device
  } else {
    abort(
      "a device is given by a selector such as \"gpu\" or \"nvidia:gpu:0\", not ",
      describe_value(device), ". listDevices() shows the ids."
    )
  }
}

platform_selector <- function(platform) {
  valid <- is.null(platform) || length(platform) == 1L && !is.na(platform) &&
    (is.character(platform) || is.numeric(platform) && platform == trunc(platform))
  if (!valid) {
    abort(
      "a platform is given by one number or selector, such as 2 or \"nvidia\", not ",
      describe_value(platform), ". listPlatforms() shows them."
    )
  }
  platform
}

# `columns` gives the name and the type of each column, also when there are no rows.
as_data_frame <- function(rows, columns) {
  as.data.frame(Map(names(columns), columns, f = function(name, type) {
    vapply(rows, `[[`, type, name)
  }))
}

detectPlatforms <- function() length(.Call(C_platforms))

detectGPUs <- function(platform_idx = NULL) {
  .Call(C_count_devices, "gpu", platform_selector(platform_idx))
}

detectCPUs <- function(platform_idx = NULL) {
  .Call(C_count_devices, "cpu", platform_selector(platform_idx))
}

listPlatforms <- function() {
  as_data_frame(.Call(C_platforms), list(
    index = 0L, name = "", vendor = "", version = "", devices = 0L, adopted = NA, problem = ""
  ))
}

listDevices <- function() {
  as_data_frame(.Call(C_devices), list(
    id = "", name = "", type = "", platform = 0L, has_double = NA, memory_bytes = 0,
    available = NA, problem = ""
  ))
}

platformInfo <- function(platform_idx = NULL) {
  platform <- .Call(C_platform, platform_selector(platform_idx))
  list(
    platformName = platform$name, platformVendor = platform$vendor,
    platformVersion = platform$version, platformExtensions = platform$extensions
  )
}

device_info <- function(type, chosen) {
  device <- .Call(C_device, chosen)
  if (device$type != type) {
    if (!is.null(chosen)) abort(type, "Info: ", device$id, " is not a ", toupper(type))
    device <- .Call(C_best_device, type)
  }
  list(
    deviceName = device$name, deviceVendor = device$vendor, numberOfCores = device$compute_units,
    maxWorkGroupSize = device$max_group_size,
    maxWorkItemDim = as.double(length(device$max_item_sizes)),
    maxWorkItemSizes = device$max_item_sizes, deviceMemory = device$memory_bytes,
    clockFreq = device$clock_mhz, localMem = device$local_memory_bytes,
    maxAllocatableMem = device$max_buffer_bytes,
    available = if (device$available) "yes" else "no", deviceExtensions = device$extensions,
    double_support = device$has_double
  )
}

gpuInfo <- function(device_idx = NULL, context_idx = NULL) {
  device_info("gpu", indexed_device(device_idx, context_idx))
}

cpuInfo <- function(device_idx = NULL, context_idx = NULL) {
  device_info("cpu", indexed_device(device_idx, context_idx))
}

# The first two or three fields of these lists are gpuR's.
currentPlatform <- function() {
  platform <- .Call(C_platform, NULL)
  c(
    list(platform = platform_title(platform), platform_index = platform$index),
    platform[c("name", "vendor", "version")]
  )
}

device_description <- function(chosen) {
  device <- .Call(C_device, chosen)
  fields <- list(device = device$name, device_index = 1L, device_type = device$type)
  own <- device[c(
    "id", "name", "type", "platform", "has_double", "has_slow_double", "max_argument_bytes",
    "profile"
  )]
  structure(c(fields, own), class = "gpuDevice")
}

currentDevice <- function() device_description(NULL)

currentDeviceReason <- function() .Call(C_current_device_reason)

checked_device_array <- function(x, operation) {
  if (is_sparse(x)) x <- x@values
  if (!is_device(x)) {
    abort(
      operation, " takes a device array, not ", describe_value(x), ". Make one with gpuMatrix().",
      kind = "type"
    )
  }
  x
}

deviceOf <- function(x) device_description(checked_device_array(x, "deviceOf"))

as.character.gpuDevice <- function(x, ...) x$id

print.gpuDevice <- function(x, ...) {
  cat("<device ", x$id, "> ", x$name, "\n", sep = "")
  invisible(x)
}

Ops.gpuDevice <- function(e1, e2) match.fun(.Generic)(as.character(e1), as.character(e2))

setDevice <- function(x) {
  .Call(C_set_device, selector(x))
  invisible(currentDevice())
}

setPlatform <- function(x) {
  .Call(C_set_platform, platform_selector(if (is.null(x)) NA else x))
  invisible(currentPlatform())
}

withDevice <- function(x, code) {
  earlier <- .Call(C_override_device, selector(x))
  on.exit(.Call(C_override_device, earlier))
  code
}

toDevice <- function(x, device) {
  if (is_sparse(x)) {
    return(moved(x, selector(device)))
  }
  result <- if (is_stored(checked_device_array(x, "toDevice"))) {
    uploaded(plain(x), selector(device), type_of(x))
  } else {
    .Call(C_to_device, x, selector(device))
  }
  finish(result, x, labels_of(x))
}
