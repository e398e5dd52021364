# Covariance, correlation and distances.

checked_use <- function(use) {
  uses <- c("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")
  checked_choice(use, "use", uses)
}

checked_method <- function(method, use, operation) {
  method <- checked_choice(method[1L], "method", c("pearson", "kendall", "spearman"))
  if (operation == "cov" && method == "spearman" && use == "pairwise.complete.obs") {
    abort("cov: cannot handle 'pairwise.complete.obs' with ranks. Use cor(), or another 'use'.")
  }
  method
}

covariance <- function(x, y, use, method, operation) {
  use <- checked_use(use)
  method <- checked_method(method, use, operation)
  if (method == "kendall") {
    return(in_base_r(getExportedValue("stats", operation), x, y, use, method))
  }
  like <- first_device(list(x, y))
  sides <- lapply(c(list(x), if (!is.null(y)) list(y)), device_matrix, like, operation)
  if (length(sides[[1L]]) == 0L && !use %in% c("everything", "na.or.complete")) {
    abort(operation, ": 'x' is empty, so there are no complete element pairs")
  }
  result <- .Call(
    C_covariance, sides[[1L]], if (!is.null(y)) sides[[2L]], operation == "cor",
    method == "spearman", use
  )
  if (is.null(dim(x)) && is.null(dim(y))) {
    return(fetched(result))
  }
  finish(result, like, labels_if_any(rep_len(lapply(sides, colnames), 2L)))
}

set_binary_method("var", function(x, y = NULL, na.rm = FALSE, use) {
  if (missing(use)) use <- if (checked_flag(na.rm, "na.rm")) "na.or.complete" else "everything"
  if (is.null(y) && rank_of(x) != 2L && checked_use(use) %in% c("everything", "na.or.complete")) {
    return(variance(x, checked_use(use) != "everything"))
  }
  covariance(x, y, use, "pearson", "var")
})

for (name in c("cov", "cor")) {
  set_binary_method(name, function(x, y = NULL, use = "everything",
                                   method = c("pearson", "kendall", "spearman")) {
    if (is.null(y) && is.null(dim(x))) {
      abort(.Generic, ": supply both 'x' and 'y' or a matrix-like 'x'")
    }
    covariance(x, y, use, method, as.vector(.Generic))
  })
}
rm(name)

distance_methods <- c("euclidean", "sqEuclidean", "manhattan", "maximum", "minkowski", "cosine")

distances <- function(x, y, method, p, operation) {
  like <- first_device(list(x, y))
  if (is.null(like)) like <- x <- gpuMatrix(x)
  sides <- lapply(c(list(x), if (!is.null(y)) list(y)), device_matrix, like, operation)
  result <- .Call(
    C_distances, sides[[1L]], if (!is.null(y)) sides[[2L]],
    checked_choice(method, "method", distance_methods), checked_number(p, "p")
  )
  finish(result, like, labels_if_any(rep_len(lapply(sides, rownames), 2L)))
}

setMethod("dist", "gpuArray", function(x, method = "euclidean", diag = FALSE, upper = FALSE,
                                       p = 2) {
  result <- distances(x, NULL, method, p, "dist")
  .Call(C_set_note, result, checked_choice(method, "method", distance_methods))
  result
})

distance <- function(x, y, method = "euclidean", p = 2) distances(x, y, method, p, "distance")

as.dist.gpuMatrix <- function(m, diag = FALSE, upper = FALSE) {
  if (nrow(m) != ncol(m) || is_stored(m) || !is.numeric(m)) {
    return(as.dist(plain(m), diag, upper))
  }
  structure(
    fetched(.Call(C_select, m, lower.tri(m))),
    Labels = if (is.null(rownames(m))) colnames(m) else rownames(m), Size = nrow(m),
    call = match.call(), class = "dist", Diag = diag, Upper = upper, method = .Call(C_note, m)
  )
}

setGeneric("hclust")

setMethod("hclust", "gpuArray", function(d, method = "complete", members = NULL) {
  if (rank_of(d) != 2L || nrow(d) != ncol(d)) {
    abort("hclust: invalid dissimilarities: ", describe_extent(extent_of(d)), " is not square")
  }
  tree <- stats::hclust(as.dist(d), method, plain(members))
  tree$call <- match.call()
  tree
})
