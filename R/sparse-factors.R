# Factors of sparse matrices. The Matrix package finds them, and the device solves with them.
# The core calls has_matrix_package() and host_factors() by name: see gpula/sparse_factors.hpp.

has_matrix_package <- function() requireNamespace("Matrix", quietly = TRUE)

# NULL if the matrix is not positive definite, which Matrix's versions report in several ways.
if_definite <- function(factor) {
  is_definite <- TRUE
  says_so <- function(condition) grepl("not positive", conditionMessage(condition))
  found <- tryCatch(
    withCallingHandlers(factor, warning = function(warning) {
      if (says_so(warning)) {
        is_definite <<- FALSE
        invokeRestart("muffleWarning")
      }
    }),
    error = function(error) if (is_definite && !says_so(error)) stop(error)
  )
  if (is_definite) found
}

host_factors <- function(a, definite) {
  host <- Matrix::drop0(fetched_sparse(a))
  sent <- function(x) on_device_or_sparse(x, a@values, "solve")
  order_of <- function(places) sent(if (length(places)) places else seq_len(nrow(a)) - 1L)
  if (definite) {
    found <- if_definite(Matrix::Cholesky(Matrix::forceSymmetric(host), LDL = FALSE, super = NA))
    if (is.null(found)) {
      return(NULL)
    }
    rows <- order_of(found@perm)
    return(
      list(lower = sent(as(found, "CsparseMatrix")), upper = NULL, rows = rows, columns = rows)
    )
  }
  found <- Matrix::lu(host, errSing = FALSE)
  if (isS4(found) && all(is.finite(found@L@x), is.finite(found@U@x))) {
    list(
      lower = sent(found@L), upper = sent(found@U), rows = order_of(found@p),
      columns = order_of(found@q)
    )
  }
}

# `kept` holds the core's factors. They are not saved, but found again from `matrix`.
setClass(
  "gpuSparseFactor", contains = "VIRTUAL",
  slots = c(matrix = "gpuSparseMatrix", kept = "environment")
)
setClass("gpuSparseLU", contains = "gpuSparseFactor")
setClass(
  "gpuCholesky", contains = "gpuSparseFactor", slots = c(permuted = "logical", LDL = "logical")
)

is_sparse_factor <- function(x) isS4(x) && inherits(x, "gpuSparseFactor")

is_cholesky <- function(x) inherits(x, "gpuCholesky")

core_factors <- function(x) {
  if (!.Call(C_factors_are_live, x@kept$factors)) {
    name <- if (is_cholesky(x)) "Cholesky" else "lu"
    assign("factors", .Call(C_sparse_factor, name, x@matrix, is_cholesky(x)), x@kept)
  }
  x@kept$factors
}

new_factor <- function(class, a, ...) {
  result <- new(class, matrix = with_numbers(a), kept = new.env(parent = emptyenv()), ...)
  core_factors(result)
  result
}

sparse_lu <- function(x, ...) {
  chkDots(...)
  new_factor("gpuSparseLU", x)
}

plus_identity <- function(a, multiple) {
  if (checked_number(multiple, "Imult") == 0) a else `diag<-`(a, diag(a) + multiple)
}

sparse_cholesky <- function(A, perm = TRUE, LDL = !isTRUE(super), super = FALSE, Imult = 0, ...) {
  chkDots(...)
  new_factor(
    "gpuCholesky", plus_identity(A, Imult), permuted = checked_flag(perm, "perm"), LDL = isTRUE(LDL)
  )
}

Cholesky <- function(A, ...) {
  if (missing(A)) {
    masked_function("Cholesky")(...)
  } else if (is_sparse(A)) {
    sparse_cholesky(A, ...)
  } else {
    masked_function("Cholesky")(A, ...)
  }
}

update.gpuCholesky <- function(object, parent, mult = 0, ...) {
  # As in the Matrix package, a matrix that is not symmetric stands for its tcrossprod().
  parent <- sparse_beside(parent, object@matrix@values, "update")
  if (!isSymmetric(parent, check.attributes = FALSE)) parent <- tcrossprod(parent)
  sparse_cholesky(parent, object@permuted, object@LDL, Imult = mult, ...)
}

chol.gpuSparseMatrix <- function(x, pivot = FALSE, ...) {
  if (checked_flag(pivot, "pivot")) {
    parts <- factor_parts(sparse_cholesky(x))
    return(structure(t(parts$lower), pivot = parts$rows, rank = nrow(x)))
  }
  if (!all(is.finite(x@values))) abort("chol: the matrix holds NA, NaN or Inf")
  found <- if_definite(Matrix::chol(Matrix::forceSymmetric(fetched_sparse(with_numbers(x)))))
  if (is.null(found)) abort("chol: the matrix is not positive definite")
  with_labels(on_device_or_sparse(found, x@values, "chol"), labels_of(x))
}

# The triangles, and the orders of the matrix's rows and columns, from 1.
factor_parts <- function(x) {
  if (is_cholesky(x) && !x@permuted) {
    return(list(rows = seq_len(nrow(x)), lower = t(unname(chol(x@matrix)))))
  }
  parts <- .Call(C_factors_parts, core_factors(x))
  replace(
    parts, c("rows", "columns"), lapply(parts[c("rows", "columns")], function(at) fetched(at) + 1L)
  )
}

expand_sparse_factor <- function(x, ...) {
  chkDots(...)
  parts <- factor_parts(x)
  permutation <- function(order) {
    gpuSparseMatrix(
      i = seq_along(order), j = order, type = type_of(x@matrix@values), device = deviceOf(x@matrix)
    )
  }
  c(
    list(P = permutation(parts$rows), L = parts$lower),
    if (!is_cholesky(x)) list(U = parts$upper, Q = permutation(parts$columns))
  )
}

for (name in c("Matrix", "sparseMatrix", "CsparseMatrix")) {
  suppressMessages(
    setAs(
      "gpuCholesky", name, function(from) Matrix::tril(fetched_sparse(factor_parts(from)$lower))
    )
  )
}
rm(name)

# With P A P' = L D L', in which D is the identity unless the factor was made with LDL = TRUE.
solve_with_part <- function(a, b, system) {
  parts <- factor_parts(a)
  roots <- if (a@LDL) diag(parts$lower) else 1
  down <- function(b) finish(.Call(C_sparse_solve_triangular, parts$lower, b, FALSE), b)
  up <- function(b) finish(.Call(C_sparse_solve_triangular, t(parts$lower), b, TRUE), b)
  if (NROW(b) != nrow(a)) abort("solve: 'b' has ", NROW(b), " rows, and the factor ", nrow(a))
  reordered <- function(order) unname(if (is.matrix(b)) b[order, , drop = FALSE] else b[order])
  switch(system,
    LDLt = up(down(b)),
    LD = down(b) / roots,
    DLt = up(b / roots),
    L = down(b) * roots,
    Lt = up(b * roots),
    D = b / roots^2,
    P = reordered(parts$rows),
    Pt = reordered(base::order(parts$rows))
  )
}

solve.gpuSparseFactor <- function(a, b, system = "A", ...) {
  chkDots(...)
  systems <- c("A", if (is_cholesky(a)) c("LDLt", "LD", "DLt", "L", "Lt", "D", "P", "Pt"))
  system <- checked_choice(system[1L], "system", systems)
  b <- right_sides(a@matrix, b)
  if (system != "A") {
    return(solve_with_part(a, b, system))
  }
  labelled_solution(.Call(C_factors_solve, core_factors(a), b), a@matrix, b)
}

determinant_from <- function(parts, logarithm, power = 1) {
  if (is_complex(parts$sign)) {
    abort("'determinant' not currently defined for complex matrices", kind = "type")
  }
  modulus <- power * fetched(parts$logarithm)
  logarithm <- checked_flag(logarithm, "logarithm")
  structure(class = "det", list(
    modulus = structure(if (logarithm) modulus else exp(modulus), logarithm = logarithm),
    sign = if (isTRUE(fetched(parts$sign) < 0)) -1L else 1L
  ))
}

determinant.gpuSparseMatrix <- function(x, logarithm = TRUE, ...) {
  determinant_from(.Call(C_sparse_determinant, with_numbers(x)), logarithm)
}

# As in the Matrix package, that of Cholesky's factor is the root of the matrix's.
determinant.gpuSparseFactor <- function(x, logarithm = TRUE, sqrt = TRUE, ...) {
  power <- if (is_cholesky(x) && checked_flag(sqrt, "sqrt")) 0.5 else 1
  determinant_from(.Call(C_factors_determinant, core_factors(x)), logarithm, power)
}

dim.gpuSparseFactor <- function(x) dim(x@matrix)

setMethod("show", "gpuSparseFactor", function(object) {
  cat(
    if (is_cholesky(object)) "Cholesky" else "LU", "factorisation of",
    describe_sparse(object@matrix),
    "\nSee solve(), determinant() and expand().\n"
  )
})
