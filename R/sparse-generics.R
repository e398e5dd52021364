# Functions of base R and of the Matrix package that would take a sparse matrix for one opaque
# object. Each works on its elements, or is refused by name.

sparse_test <- function(x, test) without_zeros(with_entries(x, test(x@values)))

is.na.gpuSparseMatrix <- function(x) sparse_test(x, is.na)

is.nan.gpuSparseMatrix <- function(x) sparse_test(x, is.nan)

is.infinite.gpuSparseMatrix <- function(x) sparse_test(x, is.infinite)

is.finite.gpuSparseMatrix <- function(x) is.finite(densified(x))

anyNA.gpuSparseMatrix <- function(x, recursive = FALSE) anyNA(x@values)

omitting_rows <- function(x, kind) {
  rows <- unique(entry_rows(is.na(x)))
  if (length(rows) == 0L) {
    return(x)
  }
  omitted <- structure(rows, names = rownames(x)[rows], class = kind)
  `attr<-`(x[-rows, , drop = FALSE], "na.action", omitted)
}

na.omit.gpuSparseMatrix <- function(object, ...) omitting_rows(object, "omit")

na.exclude.gpuSparseMatrix <- function(object, ...) omitting_rows(object, "exclude")

na.fail.gpuSparseMatrix <- function(object, ...) {
  if (anyNA(object)) abort("missing values in object") else object
}

# Plain values, and so dense.

as.vector.gpuSparseMatrix <- function(x, mode = "any") {
  if (isNamespaceLoaded("Matrix")) redo_matrix_call(c(sys.parent(), sys.parent(2L)))
  as.vector(as.matrix(x), mode)
}

as.double.gpuSparseMatrix <- function(x, ...) as.double(as.matrix(x))

as.integer.gpuSparseMatrix <- function(x, ...) as.integer(as.matrix(x))

as.logical.gpuSparseMatrix <- function(x, ...) as.logical(as.matrix(x))

as.complex.gpuSparseMatrix <- function(x, ...) as.complex(as.matrix(x))

as.character.gpuSparseMatrix <- function(x, ...) as.character(as.matrix(x))

as.list.gpuSparseMatrix <- function(x, ...) as.list(as.matrix(x))

as.array.gpuSparseMatrix <- function(x, ...) as.matrix(x)

as.data.frame.gpuSparseMatrix <- function(x, row.names = NULL, optional = FALSE, ...) {
  as.data.frame(as.matrix(x), row.names = row.names, optional = optional, ...)
}

format.gpuSparseMatrix <- function(x, ...) format(as.matrix(x), ...)

ftable.gpuSparseMatrix <- function(x, ...) ftable(as.matrix(x), ...)

na.contiguous.gpuSparseMatrix <- function(object, ...) na.contiguous(as.matrix(object), ...)

xtfrm.gpuSparseMatrix <- function(x) as.vector(x)

mtfrm.gpuSparseMatrix <- function(x) as.vector(x)

unique.gpuSparseMatrix <- function(x, incomparables = FALSE, ...) {
  unique(as.matrix(x), incomparables, ...)
}

duplicated.gpuSparseMatrix <- function(x, incomparables = FALSE, ...) {
  duplicated(as.matrix(x), incomparables, ...)
}

anyDuplicated.gpuSparseMatrix <- function(x, incomparables = FALSE, ...) {
  anyDuplicated(as.matrix(x), incomparables, ...)
}

# Dense, on the device.

# Among lists it is one element, as the Matrix package's are.
c.gpuSparseMatrix <- function(...) {
  among_lists <- any(vapply(list(...), is.list, NA))
  do.call(
    c, lapply(list(...), function(x) if (among_lists && is_sparse(x)) list(x) else densified(x))
  )
}

rep.gpuSparseMatrix <- function(x, ...) rep(densified(x), ...)

sort.gpuSparseMatrix <- function(x, decreasing = FALSE, ...) sort(densified(x), decreasing, ...)

median.gpuSparseMatrix <- function(x, na.rm = FALSE, ...) median(densified(x), na.rm, ...)

quantile.gpuSparseMatrix <- function(x, ...) quantile(densified(x), ...)

scale.gpuSparseMatrix <- function(x, center = TRUE, scale = TRUE) {
  base::scale(densified(x), center, scale)
}

aperm.gpuSparseMatrix <- function(a, perm = 2:1, ...) {
  swaps <- length(perm) == 0L || is.numeric(perm) && base::identical(as.integer(perm), 2:1)
  if (swaps) t(a) else aperm(densified(a), perm, ...)
}

setMethod("drop", "gpuSparseMatrix", function(x) if (all(dim(x) != 1L)) x else drop(densified(x)))

setMethod("chol2inv", "gpuSparseMatrix", function(x, size = NCOL(x), ...) {
  chol2inv(densified(x), size, ...)
})

# As the Matrix package does them.

summary.gpuSparseMatrix <- function(object, ...) Matrix::summary(fetched_sparse(object), ...)

str.gpuSparseMatrix <- function(object, ...) cat(" ", describe_sparse(object), "\n", sep = "")

all.equal.gpuSparseMatrix <- function(target, current, ...) {
  is_dense <- function(x) !is_sparse(x) && !inherits(x, "sparseMatrix")
  if (is_dense(target) || is_dense(current)) {
    if (inherits(current, c("Matrix", "gpuSparseMatrix"))) current <- as.matrix(current)
    return(all.equal(as.matrix(target), plain(current), ...))
  }
  if (!base::identical(dim(target), dim(current))) {
    return(
      paste(
        "Dimensions differ:", describe_extent(dim(target)), "and", describe_extent(dim(current))
      )
    )
  }
  like <- (if (is_sparse(target)) target else current)@values
  sides <- lapply(list(target, current), on_device_or_sparse, like, "all.equal")
  marks <- sides[[1L]] | sides[[2L]]
  at <- entry_coordinates(marks)
  parts <- lapply(sides, function(x) {
    structure(fetched(.Call(C_sparse_elements, x, at[[1L]], at[[2L]])), labels = labels_of(x))
  })
  all.equal(parts[[1L]], parts[[2L]], ...)
}

# With its mirror image, which decides their labels too.
mirrored_sparse <- function(x, combine) {
  if (nrow(x) != ncol(x)) abort("the matrix must be square, not ", describe_extent(dim(x)))
  names <- if (is.null(colnames(x))) rownames(x) else colnames(x)
  with_labels(combine(x), list(names, names))
}

sparse_matrix_methods <- list(
  band = function(x, k1, k2, ...) sparse_band(x, k1, k2),
  tril = function(x, k = 0, ...) sparse_band(x, -Inf, k),
  triu = function(x, k = 0, ...) sparse_band(x, k, Inf),
  symmpart = function(x) mirrored_sparse(x, function(x) (x + Conj(t(x))) / 2),
  skewpart = function(x) mirrored_sparse(x, function(x) (x - Conj(t(x))) / 2),
  forceSymmetric = function(x, uplo) {
    if (!missing(uplo) && checked_choice(uplo, "uplo", c("U", "L")) == "L") x <- Conj(t(x))
    mirrored_sparse(x, function(x) sparse_band(x, 0, Inf) + Conj(t(sparse_band(x, 1, Inf))))
  },
  nnzero = function(x, na.counted = NA) {
    sum(x@values != 0, na.rm = TRUE) + if (anyNA(x)) na.counted * sum(is.na(x@values)) else 0L
  },
  isDiagonal = function(object) {
    nrow(object) == ncol(object) && isTRUE(all((object - sparse_band(object, 0, 0))@values == 0))
  },
  isTriangular = function(object, upper = NA, ...) {
    Matrix::isTriangular(fetched_sparse(object), upper, ...)
  },
  expm = function(x) device_expm(densified(x)),
  lu = function(x, ...) sparse_lu(x, ...),
  Cholesky = function(A, ...) sparse_cholesky(A, ...)
)

# A method must have its generic's arguments, which differ between the versions of Matrix.
delegating_method <- function(generic, method) {
  force(method)
  names <- setdiff(names(formals(generic)), "...")
  `formals<-`(function() {
    frame <- environment()
    given <- Filter(function(name) !eval(call("missing", name), frame), names)
    arguments <- mget(given, frame)
    names(arguments)[1L] <- ""
    do.call(method, c(arguments, if ("..." %in% names(formals(generic))) eval(quote(list(...)))))
  }, value = formals(generic))
}

add_sparse_matrix_methods <- function(generics, where) {
  for (name in names(sparse_matrix_methods)) {
    method <- delegating_method(generics[[name]], sparse_matrix_methods[[name]])
    setMethod(generics[[name]], "gpuSparseMatrix", method, where)
  }
  setMethod(generics$expand, "gpuSparseFactor", expand_sparse_factor, where)
  setMethod("all.equal", c("gpuSparseMatrix", "Matrix"), all.equal.gpuSparseMatrix, where)
  setMethod("all.equal", c("Matrix", "gpuSparseMatrix"), all.equal.gpuSparseMatrix, where)
  for (class in c("Matrix", "MatrixFactorization")) {
    setMethod(generics$solve, c(class, "gpuSparseMatrix"), where = where, function(a, b, ...) {
      generics$solve(a, fetched_sparse(b), ...)
    })
  }
  # Matrix's methods for any second operand would otherwise tie with ours.
  for (name in c("%*%", "crossprod", "tcrossprod", "kronecker", "Arith", "Compare", "Logic")) {
    method <- getMethod(name, c("gpuSparseMatrix", "gpuSparseMatrix"))@.Data
    for (class in c("Matrix", "sparseMatrix", "CsparseMatrix", "diagonalMatrix")) {
      setMethod(name, c(class, "gpuSparseMatrix"), method, where)
      setMethod(name, c("gpuSparseMatrix", class), method, where)
    }
  }
}
