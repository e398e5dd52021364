# Eigenvalues, singular values and principal components.

# The test of base R's isSymmetric(): the mean difference over the elements that differ.
is_nearly_symmetric <- function(x) {
  mirrored <- if (is_complex(x)) Conj(t(x)) else t(x)
  differ <- x != mirrored
  tolerance <- 100 * epsilon_of(x)
  count <- sum(differ)
  if (count == 0) {
    return(TRUE)
  }
  size <- sum(abs(x) * differ / count)
  gap <- sum(abs(x * 1 - mirrored) / count)
  gap <= tolerance * if (size > tolerance) size else 1
}

descending <- function(x, like) finish(.Call(C_flip, x, rank_of(x) - 1L), like)

setMethod("eigen", "gpuArray", function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  x <- device_matrix(x, x, "eigen")
  only.values <- checked_flag(only.values, "only.values")
  if (nrow(x) == 0L) abort("eigen: 0 x 0 matrix, or another with no rows")
  if (nrow(x) != ncol(x)) abort("non-square matrix in 'eigen': ", describe_extent(extent_of(x)))
  if (!all(is.finite(x))) abort("eigen: infinite or missing values in 'x'. Remove or replace them.")
  symmetric <- if (!missing(symmetric)) checked_flag(symmetric, "symmetric")
  if (!(if (is.null(symmetric)) is_nearly_symmetric(x) else symmetric)) {
    arguments <- list(base::eigen, x, only.values = only.values)
    return(do.call(in_base_r, c(arguments, symmetric = symmetric)))
  }
  if (only.values) {
    return(list(values = descending(.Call(C_eigenvalues, x), x), vectors = NULL))
  }
  structure(lapply(.Call(C_eigen, x), descending, x), class = "eigen")
})

gpuGeigen <- function(a, b, only.values = FALSE) {
  like <- first_device(list(a, b))
  if (is.null(like)) like <- a <- gpuMatrix(a)
  checked <- function(x, name) {
    x <- device_matrix(x, like, "gpuGeigen")
    # The core says what is wrong with any other matrix.
    if (nrow(x) == ncol(x) && all(is.finite(x)) && !is_nearly_symmetric(x)) {
      abort("gpuGeigen: '", name, "' is not symmetric. If by rounding, use (x + t(x)) / 2.")
    }
    x
  }
  a <- checked(a, "a")
  b <- checked(b, "b")
  if (checked_flag(only.values, "only.values")) {
    return(list(values = descending(.Call(C_generalised_eigenvalues, a, b), like), vectors = NULL))
  }
  structure(lapply(.Call(C_generalised_eigen, a, b), descending, like), class = "eigen")
}

setMethod("svd", "gpuArray", function(x, nu = min(dim(x)), nv = min(dim(x)), ...) {
  x <- device_matrix(x, x, "svd")
  if (length(x) == 0L) abort("svd: a dimension is zero: ", describe_extent(extent_of(x)))
  counts <- base::pmin(c(u = checked_counts(nu, "nu"), v = checked_counts(nv, "nv")), dim(x))
  if (all(counts == 0)) {
    return(list(d = finish(.Call(C_singular_values, x), x)))
  }
  found <- .Call(C_svd, x, any(counts > min(dim(x))))
  counts <- counts[counts > 0]
  lapply(c(found["d"], Map(leading_columns, found[names(counts)], counts)), finish, x)
})

gpuTruncatedSvd <- function(x, rank, oversamples = 10, iterations = 4, seed = NULL) {
  if (!is_device(x)) x <- gpuMatrix(x)
  found <- .Call(
    C_truncated_svd, x, checked_counts(rank, "rank"), checked_counts(oversamples, "oversamples"),
    checked_counts(iterations, "iterations"), stream_seed(seed)
  )
  lapply(found, finish, x)
}

# All but the scores are plain, so that base R's methods for the result apply.
prcomp.gpuArray <- function(x, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL, rank. = NULL,
                            ...) {
  chkDots(...)
  x <- scale(x, center, scale.)
  used <- lapply(c(center = "scaled:center", scale = "scaled:scale"), function(name) {
    if (is.null(attr(x, name))) FALSE else attr(x, name)
  })
  if (is.numeric(used$scale) && any(used$scale == 0, na.rm = TRUE)) {
    abort("prcomp: cannot rescale a constant/zero column to unit variance")
  }
  count <- min(dim(x), if (!is.null(rank.)) checked_counts(rank., "rank.", lowest = 1))
  # R has the same right singular vectors, and the left ones are not needed.
  found <- svd(if (nrow(x) > ncol(x)) .Call(C_triangular_factor, x) else x, nu = 0L)
  sdev <- fetched(found$d) / sqrt(max(1, nrow(x) - 1))
  if (!is.null(tol)) count <- min(count, sum(sdev > sdev[1L] * checked_number(tol, "tol")))
  labels <- list(colnames(x), sprintf("PC%d", seq_len(count)))
  rotation <- finish(leading_columns(found$v, count), x, labels)
  parts <- c(list(sdev = sdev, rotation = plain(rotation)), used)
  if (checked_flag(retx, "retx")) parts$x <- x %*% rotation
  structure(parts, class = "prcomp")
}
