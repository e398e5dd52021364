makeDeviceCluster <- function(devices = NULL, ...) {
  if (is.null(devices)) devices <- vapply(.Call(C_cluster_devices), `[[`, "", "id")
  if (!is.character(devices) || length(devices) == 0L) {
    abort(
      "makeDeviceCluster: 'devices' must be selectors, such as listDevices()$id, not ",
      describe_value(devices)
    )
  }
  ids <- vapply(devices, function(each) device_description(selector(each))$id, "")
  cluster <- parallel::makePSOCKcluster(length(ids), ...)
  on.exit(parallel::stopCluster(cluster))
  # A function would arrive as a copy, with a library path of its own.
  parallel::clusterCall(cluster, eval, bquote({
    .libPaths(.(.libPaths()))
    library("gpula", warn.conflicts = FALSE)
  }), globalenv())
  parallel::clusterApply(cluster, ids, setDevice)
  on.exit()
  cluster
}
