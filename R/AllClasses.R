# An array is a vector of any of four types, with no slots: see src/objects.cpp. The prototype only
# keeps the class from being virtual.
setClass("gpuArray", prototype = prototype())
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
local({
  windows <- c(Vector = "Slice", Matrix = "Block")
  for (family in c("gpu", "vcl")) {
    for (shape in names(windows)) {
      for (typed in paste0(type_letters, family, shape)) {
        window <- paste0(typed, windows[[shape]])
        setClass(typed, contains = paste0(family, shape))
        setClass(window, contains = c(typed, "gpuWindow"))
      }
    }
  }
})
setClassUnion("gpuRmatrix", "gpuMatrix")

# S3 methods for "matrix" or "numeric", such as other packages have, serve device arrays too. As S4
# superclasses these would draw operators away from the device, so only S3 dispatch is told.
setLoadAction(function(namespace) {
  real <- c("double", "numeric")
  modes <- list(
    l = "logical", i = c("integer", "numeric"), f = real, d = real, c = "complex", z = "complex"
  )
  for (class in names(getClass("gpuArray", where = namespace)@subclasses)) {
    mode <- if (grepl("^.(gpu|vcl)", class)) modes[[substr(class, 1L, 1L)]]
    is_matrix <- grepl("Matrix", class, fixed = TRUE)
    ancestors <- extends(getClass(class, where = namespace))
    .cache_class(class, c(ancestors, if (is_matrix) c("matrix", "array"), mode))
    # `attributes<-` copies a class but not its being S4, and then only its own name dispatches.
    for (generic in c("[", "print")) {
      registerS3method(generic, class, namespace[[paste0(generic, ".gpuArray")]], namespace)
    }
  }
})

# For a subclass, as in new("Mine", x, ...). R would copy only the slots of x, which has none.
# dput() writes such a call too, with plain values and perhaps an empty argument.
setMethod("initialize", "gpuArray", function(.Object, ...) {
  given <- base::which(!empty_dots(environment(), ...length()))
  arguments <- stats::setNames(lapply(given, function(i) ...elt(i)), ...names()[given])
  is_unnamed <- !nzchar(c(names(arguments), character(length(arguments)))[seq_along(arguments)])
  holds_array <- function(x) {
    is_device(x) || !is.object(x) && holds_numbers(x) && is.matrix(x) == is(.Object, "gpuMatrix")
  }
  place <- base::which(is_unnamed & vapply(arguments, holds_array, NA))[1L]
  if (is.na(place)) {
    return(callNextMethod())
  }
  x <- arguments[[place]]
  if (!is_device(x)) {
    is_typed <- grepl("^.(gpu|vcl)", class(.Object))
    type <- if (is_typed) names(type_letters)[type_letters == substr(class(.Object), 1L, 1L)]
    .Object <- with_attributes(.Object, extra_attributes(x))
    x <- gpuArray(x, type = if (length(type)) type)
  }
  x <- with_attributes(finish(x, x, labels_of(x)), attributes(.Object))
  do.call(getMethod("initialize", "ANY"), c(list(x), arguments[-place]))
})

setOldClass("gpuQR")

# Compressed rows, with indices from 0: see src/sparse.cpp. Saved objects have these slots too.
setClass("gpuSparseMatrix", slots = c(
  starts = "gpuArray", columns = "gpuArray", values = "gpuArray",
  extent = "numeric", labels = "list"
))
