# Tibbles and the tidyverse join and index only those classes that vctrs has been told about. To
# them a device vector is its plain values.

extend_vctrs_generics <- function(...) {
  if (!isNamespaceLoaded("vctrs") || !isNamespaceLoaded("gpula")) {
    return()
  }
  generics <- asNamespace("vctrs")
  prototype_of <- function(x) if (is_device(x)) vector(plain_type(x)) else x
  common_type <- function(x, y, ...) generics$vec_ptype2(prototype_of(x), prototype_of(y), ...)
  cast <- function(x, to, ...) generics$vec_cast(plain(x), prototype_of(to), ...)
  # vctrs looks at the first class alone.
  ours <- c(paste0(type_letters, "gpuVector"), paste0(type_letters, "vclVector"))
  all <- c(ours, "logical", "integer", "double", "complex")
  for (pair in unique(c(outer(ours, all, paste, sep = "."), outer(all, ours, paste, sep = ".")))) {
    registerS3method("vec_cast", pair, cast, generics)
    # vctrs would take a subscript that has a common type with logicals for a mask.
    if (!grepl("logical", pair) || grepl("l(gpu|vcl)Vector", pair)) {
      registerS3method("vec_ptype2", pair, common_type, generics)
    }
  }
}

setLoadAction(function(namespace) {
  setHook(packageEvent("vctrs", "onLoad"), extend_vctrs_generics)
  extend_vctrs_generics()
})
