# Names that belong to the Matrix package, which gpula does not load. Whichever of the two is
# attached later masks the other, so each side passes on the arguments that are not its own.

# The function that gpula's `name` masks.
masked_function <- function(name) {
  for (place in setdiff(search(), c(".GlobalEnv", "package:gpula"))) {
    found <- get0(name, as.environment(place), mode = "function", inherits = FALSE)
    if (!is.null(found) && !base::identical(found, topenv()[[name]])) {
      return(found)
    }
  }
  abort(
    name, ": gpula's function takes only its own objects. Use gpuMatrix() first, or attach the ",
    "Matrix package for plain matrices.",
    kind = "type"
  )
}

lu <- function(x, ...) {
  if (missing(x)) {
    masked_function("lu")(...)
  } else if (is_device(x)) {
    device_lu(x, ...)
  } else {
    masked_function("lu")(x, ...)
  }
}

# With dots alone, the arguments reach tidyr's expand() as they were written.
expand <- function(...) {
  if (...length() > 0L && is_lu(..1)) expand_lu(...) else masked_function("expand")(...)
}

expm <- function(x, ...) {
  if (missing(x)) {
    masked_function("expm")(...)
  } else if (is_device(x)) {
    device_expm(x, ...)
  } else {
    masked_function("expm")(x, ...)
  }
}

device_expm <- function(x, ...) {
  chkDots(...)
  x <- device_matrix(x, x, "expm")
  finish(.Call(C_expm, x), x, labels_of(x))
}

# Both namespaces are sealed by now, so the methods are kept elsewhere.
extend_matrix_generics <- function(...) {
  if (!isNamespaceLoaded("Matrix") || !isNamespaceLoaded("gpula")) {
    return()
  }
  generics <- asNamespace("Matrix")
  where <- new.env(parent = asNamespace("gpula"))
  setMethod(generics$lu, "gpuArray", function(x, ...) device_lu(x, ...), where)
  setMethod(generics$expand, "gpuLU", expand_lu, where)
  setMethod(generics$expm, "gpuArray", function(x) device_expm(x), where)
}

setLoadAction(function(namespace) {
  setHook(packageEvent("Matrix", "onLoad"), extend_matrix_generics)
  extend_matrix_generics()
})
