# apply() runs FUN on all the slices at once, if FUN is made only of the functions in slices.R.
# Any other FUN is called by base R, on the host.

# The name under which slices.R knows `f`, or NULL.
slice_function_name <- function(f, names) {
  is_named <- function(name) {
    base::identical(f, get(name, topenv())) || base::identical(f, get(name, asNamespace("stats")))
  }
  Find(is_named, names)
}

called_on_slices <- function(name, arguments) {
  if (!any(vapply(arguments, is_slices, NA))) {
    do.call(name, arguments, envir = topenv())
  } else if (name %in% names(slice_functions)) {
    do.call(slice_functions[[name]], arguments)
  } else {
    on_each_element(name, arguments)
  }
}

# Evaluates `expression`, in which the variables of `frame` may stand for all slices.
evaluated_on_slices <- function(expression, frame, known) {
  if (!is.call(expression)) {
    return(eval(expression, frame))
  }
  evaluated <- function(part) evaluated_on_slices(part, frame, known)
  head <- expression[[1L]]
  parts <- as.list(expression)[-1L]
  name <- as.character(head)[length(head)]
  if (name == "{") {
    last <- parts[[length(parts)]]
    if (is.call(last) && base::identical(last[[1L]], quote(return))) last <- last[[2L]]
    lapply(parts[-length(parts)], evaluated)
    return(evaluated(last))
  }
  if (name %in% c("<-", "=")) {
    target <- parts[[1L]]
    value <- stored <- evaluated(parts[[2L]])
    if (!is.name(target)) {
      stopifnot(base::identical(target[[1L]], quote(`[`)), length(target) == 3L)
      stored <- with_masked(evaluated(target[[2L]]), evaluated(target[[3L]]), value)
      target <- target[[2L]]
    }
    stopifnot(is.name(target))
    assign(as.character(target), stored, frame)
    return(value)
  }
  stopifnot(name %in% known, is.name(head) || base::identical(head[[1L]], quote(`::`)))
  f <- if (is.name(head)) get(name, frame, mode = "function") else eval(head)
  stopifnot(!is.null(slice_function_name(f, name)))
  called_on_slices(name, lapply(parts, evaluated))
}

applied_to_slices <- function(f, arguments, known) {
  name <- slice_function_name(f, known)
  if (!is.null(name)) {
    return(called_on_slices(name, arguments))
  }
  # A default that is computed might use the slice.
  stopifnot(!is.primitive(f), !any(vapply(formals(f), is.call, NA)))
  # R itself matches the arguments.
  frame_of <- as.function(c(formals(f), as.call(list(environment))), environment(f))
  evaluated_on_slices(body(f), do.call(frame_of, arguments, quote = TRUE), known)
}

# As base R lays out the results of FUN.
applied_result <- function(result, x, margin) {
  extent <- extent_of(x)[margin]
  labels <- if (length(labels_of(x))) labels_of(x)[margin]
  if (nrow(result$values) == 1L) {
    if (length(margin) == 1L) labels <- as_labels(labels[[1L]])
    return(finish(reshaped(result$values, extent), x, labels))
  }
  first <- list(result$names)
  within <- if (length(labels_of(x))) labels_of(x)[-margin][1L]
  if (isTRUE(nzchar(names(within))) && length(result$names) == length(within[[1L]])) {
    names(first) <- names(within)
  }
  labels <- c(first, if (is.null(labels)) vector("list", length(margin)) else labels)
  if (is.null(names(labels))) labels <- labels_if_any(labels)
  finish(reshaped(result$values, c(nrow(result$values), extent)), x, labels)
}

# NULL if the job must be left to base R.
applied_on_device <- function(x, margin, f, arguments) {
  within <- seq_along(extent_of(x))[-margin]
  extent <- c(prod(extent_of(x)[within]), prod(extent_of(x)[margin]))
  values <- reshaped(.Call(C_permute, x, c(within, margin) - 1L), extent)
  all <- slices(values, if (length(within) == 1L) labels_along(x, within))
  # These mean something else for a slice that is a matrix.
  excluded <- if (length(within) > 1L) c("var", "diff", "cor", "cov")
  known <- setdiff(c(names(slice_functions), elementwise_functions), excluded)
  give_up <- function(error) {
    if (inherits(error, c("gpula_device_error", "gpula_memory_error"))) stop(error)
  }
  tryCatch(error = give_up, {
    result <- applied_to_slices(f, c(list(all), arguments), known)
    applied_result(if (is_slices(result)) result else same_for_each(result, values), x, margin)
  })
}

setGeneric("apply")

setMethod("apply", "gpuArray", function(X, MARGIN, FUN, ..., simplify = TRUE) {
  FUN <- match.fun(FUN)
  margin <- if (is.character(MARGIN)) match(MARGIN, names(dimnames(X))) else MARGIN
  is_ordinary <- all(
    length(X) > 0L, !is_complex(X), !is_host_data(X), isTRUE(simplify), length(margin) > 0L,
    margin %in% seq_along(dim(X)), !anyDuplicated(margin)
  )
  result <- if (is_ordinary) applied_on_device(X, margin, FUN, list(...))
  if (is.null(result)) base::apply(plain(X), MARGIN, FUN, ..., simplify = simplify) else result
})
