# `handle` holds the array: see src/objects.cpp. `labels` is the dimnames, a vector's names in a
# list, or empty. Saved objects have these slots, so they cannot change without a migration.
setClass(
  "gpuArray",
  slots = c(handle = "raw", extent = "numeric", type = "character", labels = "list")
)
setClass("gpuVector", contains = "gpuArray")
setClass("gpuMatrix", contains = "gpuArray")
setClass("vclVector", contains = "gpuVector")
setClass("vclMatrix", contains = "gpuMatrix")

# Blocks and slices, whose writes reach their parent.
setClass("gpuWindow", contains = "VIRTUAL")

type_letters <- c(
  logical = "l", integer = "i", float = "f", double = "d", fcomplex = "c", dcomplex = "z"
)

# gpuR's typed class names, from "dgpuMatrix" to "fvclVectorSlice", are tags with no behaviour.
class_tags <- local({
  tags <- new.env()
  windows <- c(Vector = "Slice", Matrix = "Block")
  for (family in c("gpu", "vcl")) {
    for (shape in names(windows)) {
      for (typed in paste0(type_letters, family, shape)) {
        window <- paste0(typed, windows[[shape]])
        setClass(typed, contains = paste0(family, shape))
        setClass(window, contains = c(typed, "gpuWindow"))
        for (name in c(typed, window)) tags[[name]] <- structure(name, package = "gpula")
      }
    }
  }
  tags
})
setClassUnion("gpuRmatrix", "gpuMatrix")

setOldClass("gpuQR")

# Compressed rows, with indices from 0: see src/sparse.cpp. Saved objects have these slots too.
setClass("gpuSparseMatrix", slots = c(
  starts = "gpuArray", columns = "gpuArray", values = "gpuArray",
  extent = "numeric", labels = "list"
))
