# Sparse matrices: making them, and getting them back.

is_sparse <- function(x) isS4(x) && inherits(x, "gpuSparseMatrix")

with_labels <- function(x, labels) `attr<-`(x, "labels", labels_if_any(labels))

sparse_values <- function(values, type, device) {
  if (!is.null(type) && !checked_type(type) %in% c("double", "float", "dcomplex", "fcomplex")) {
    abort(
      "gpuSparseMatrix: type must be \"double\", \"float\" or a complex one, not ", type,
      kind = "type"
    )
  }
  if (is_stored(values)) {
    type <- kept_type(type, values)
    values <- plain(values)
  }
  if (!is_device(values)) values <- plain_numbers(values, "gpuSparseMatrix")
  if (isTRUE(type %in% c("double", "float")) && is.complex(values)) {
    abort("gpuSparseMatrix: for type \"", type, "\" the values must be real", kind = "type")
  }
  copied_to_device(values * 1, type, device, "gpuSparseMatrix")
}

from_entries <- function(i, j, x, dims, type, device) {
  for (index in list(i, j)) {
    if (!is.numeric(index) || !holds_numbers(index) || !isTRUE(all(index == trunc(index)))) {
      abort("gpuSparseMatrix: 'i' and 'j' must be whole numbers, not ", describe_value(index))
    }
  }
  dims <- if (is.null(dims)) c(max(i, 0), max(j, 0)) else checked_counts(dims, "dims", 2L)
  values <- flattened(sparse_values(x, type, device))
  .Call(
    C_sparse_from_entries, dims, i - 1, j - 1,
    if (length(x) == 1L) recycled(values, length(i)) else values
  )
}

gpuSparseMatrix <- function(data, i, j, x = 1, dims = NULL, dimnames = NULL, type = NULL,
                            device = NULL) {
  if (missing(data) == (missing(i) || missing(j))) {
    abort("gpuSparseMatrix: give either a matrix, or its entries as i = , j = and x = ")
  }
  device <- target_device(device, NULL)
  if (missing(data)) {
    return(`dimnames<-`(from_entries(plain(i), plain(j), x, dims, type, device), dimnames))
  }
  result <- if (is_sparse(data) && (is_stored(data) || !is.null(device))) {
    # The present type may be one that the device lacks.
    columns <- fetched(data@columns) + 1
    from_entries(entry_rows(data), columns, data@values, extent_of(data), type, device)
  } else if (is_sparse(data)) {
    with_entries(data, sparse_values(data@values, type, NULL))
  } else if (inherits(data, "sparseMatrix")) {
    general <- as(as(as(data, "CsparseMatrix"), "generalMatrix"), "dMatrix")
    columns <- rep.int(seq_len(ncol(general)), diff(general@p))
    from_entries(general@i + 1, columns, general@x, dim(general), type, device)
  } else {
    values <- sparse_values(data, type, device)
    .Call(C_sparse_from_dense, device_matrix(values, values, "gpuSparseMatrix"))
  }
  `dimnames<-`(result, if (is.null(dimnames)) labels_if_any(base::dimnames(data)) else dimnames)
}

moved <- function(x, device) {
  if (is_stored(x) && !is_logical_sparse(x)) {
    return(gpuSparseMatrix(x, type = type_of(x@values), device = device))
  }
  if (is.null(device)) x else with_labels(.Call(C_sparse_to_device, x, device), labels_of(x))
}

with_entries <- function(x, values) {
  with_labels(.Call(C_sparse_with_values, x, values), labels_of(x))
}

is_logical_sparse <- function(x) is_sparse(x) && type_of(x@values) == "logical"

# Tests give logical matrices, on which the core does no arithmetic.
with_numbers <- function(x) if (is_logical_sparse(x)) with_entries(x, x@values * 1) else x

without_zeros <- function(x) {
  with_labels(.Call(C_sparse_filtered, x, x@values != 0 | is.na(x@values)), labels_of(x))
}

densified <- function(x) {
  if (is_sparse(x)) finish(.Call(C_sparse_to_dense, x), x@values, labels_of(x)) else x
}

# It needs no device, so a saved matrix opens anywhere.
fetched_sparse <- function(x) {
  if (is_complex(x@values)) {
    abort("the Matrix package holds no complex matrix. Fetch Re(x) and Im(x).", kind = "type")
  }
  Matrix::sparseMatrix(
    j = fetched(x@columns), p = fetched(x@starts), x = fetched(x@values), dims = dim(x),
    dimnames = dimnames(x), index1 = FALSE
  )
}

entry_rows <- function(x) rep.int(seq_len(nrow(x)), diff(fetched(x@starts)))

as.matrix.gpuSparseMatrix <- function(x, ...) {
  dense <- matrix(vector(plain_type(x@values), 1L), nrow(x), ncol(x), dimnames = dimnames(x))
  `[<-`(dense, cbind(entry_rows(x), fetched(x@columns) + 1L), fetched(x@values))
}

# Matrix is optional, so its classes are unknown here, which setAs() remarks on.
for (name in c(
  "Matrix", "sparseMatrix", "CsparseMatrix", "RsparseMatrix", "TsparseMatrix", "generalMatrix",
  "symmetricMatrix", "triangularMatrix", "dMatrix", "lMatrix", "nMatrix", "dgCMatrix"
)) {
  suppressMessages(setAs("gpuSparseMatrix", name, eval(bquote(
    function(from) as(fetched_sparse(from), .(name))
  ))))
}
rm(name)
setAs("gpuSparseMatrix", "matrix", function(from) as.matrix(from))

dim.gpuSparseMatrix <- function(x) as.integer(extent_of(x))

length.gpuSparseMatrix <- function(x) prod(extent_of(x))

dimnames.gpuSparseMatrix <- function(x) dimnames.gpuArray(x)

`dimnames<-.gpuSparseMatrix` <- function(x, value) `dimnames<-.gpuArray`(x, value)

describe_sparse <- function(x) {
  sprintf(
    "<gpuSparseMatrix> %s %s with %.0f entries %s",
    describe_extent(extent_of(x)), type_of(x@values), extent_of(x@values), location(x)
  )
}

setMethod("show", "gpuSparseMatrix", function(object) {
  cat(describe_sparse(object), "\n(x[] fetches it, for the Matrix package)\n", sep = "")
})
