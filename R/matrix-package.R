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
  } else if (is_sparse(x)) {
    sparse_lu(x, ...)
  } else {
    masked_function("lu")(x, ...)
  }
}

# With dots alone, the arguments reach tidyr's expand() as they were written.
expand <- function(...) {
  if (...length() > 0L && is_lu(..1)) {
    expand_lu(...)
  } else if (...length() > 0L && is_sparse_factor(..1)) {
    expand_sparse_factor(...)
  } else {
    masked_function("expand")(...)
  }
}

expm <- function(x, ...) {
  if (missing(x)) {
    masked_function("expm")(...)
  } else if (is_device(x) || is_sparse(x)) {
    device_expm(densified(x), ...)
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
  add_sparse_matrix_methods(generics, where)
  add_fetching_matrix_methods(generics, where)
  add_mixed_matrix_methods(generics, where)
}

# Matrix's results live on the host.
add_fetching_matrix_methods <- function(generics, where) {
  for (name in c("band", "forceSymmetric", "skewpart", "symmpart", "tril", "triu")) {
    setMethod(generics[[name]], "gpuArray", fetching_method(generics[[name]]), where)
  }
  kinds <- c("Csparse", "Rsparse", "Tsparse", "sparse", "dense", "general")
  for (class in paste0(kinds, "Matrix")) {
    setAs("gpuArray", class, eval(bquote(function(from) as(plain(from), .(class)))), where = where)
  }
  subset <- function(x, i, j, ..., drop = TRUE) {
    if (nargs() == 2L + !missing(drop)) {
      return(x[plain(i)])
    }
    x[if (missing(i)) TRUE else plain(i), if (missing(j)) TRUE else plain(j), drop = drop]
  }
  for (indices in list(c("gpuArray", "ANY"), c("ANY", "gpuArray"), c("gpuArray", "gpuArray"))) {
    setMethod("[", c("Matrix", indices), subset, where)
  }
}

# A sparse factor stays sparse on its way to the device.
beside <- function(x, like) {
  if (is_device(x)) {
    x
  } else if (inherits(x, "sparseMatrix") && !is_complex(like)) {
    gpuSparseMatrix(x, type = if (is_single(like)) "float", device = like)
  } else {
    on_device(x, like, "%*%")
  }
}

add_mixed_matrix_methods <- function(generics, where) {
  for (signature in list(c("Matrix", "gpuArray"), c("gpuArray", "Matrix"))) {
    setMethod("%*%", signature, where = where, function(x, y) {
      like <- first_device(list(x, y))
      beside(x, like) %*% beside(y, like)
    })
  }
  setMethod(generics$solve, c("Matrix", "gpuArray"), where = where, function(a, b, ...) {
    generics$solve(a, plain(b), ...)
  })
}

# Matrix() is not generic, and flattens each S4 object that is not its own. So when it asks
# as.vector() to do that, its call is answered for the plain matrix instead.
redo_matrix_call <- function(callers) {
  for (caller in callers[callers > 0L]) {
    if (base::identical(sys.function(caller), Matrix::Matrix)) {
      frame <- sys.frame(caller)
      if (is_sparse(frame$data)) frame$data <- fetched_sparse(frame$data)
      do.call("return", list(called_on_host(Matrix::Matrix, frame)), envir = frame)
    }
  }
}

setLoadAction(function(namespace) {
  setHook(packageEvent("Matrix", "onLoad"), extend_matrix_generics)
  extend_matrix_generics()
})
