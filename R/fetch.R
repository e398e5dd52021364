# Conversions to plain R values. Each downloads the whole array.

plain <- function(x) {
  if (!is_device(x)) {
    return(x)
  }
  if (is_host_data(x)) {
    return(asS4(`attr<-`(x, "class", class(x)[-1L]), FALSE, FALSE))
  }
  values <- fetched(x)
  if (rank_of(x) == 1L) {
    names(values) <- names(x)
  } else {
    dim(values) <- extent_of(x)
    dimnames(values) <- dimnames(x)
  }
  extra <- extra_attributes(x)
  for (name in names(extra)) attr(values, name) <- extra[[name]]
  values
}

as.vector.gpuArray <- function(x, mode = "any") {
  if (is.matrix(x) && isNamespaceLoaded("Matrix")) redo_matrix_call(c(sys.parent(), sys.parent(2L)))
  as.vector(if (mode == "any" && !is_host_data(x)) fetched(x) else plain(x), mode)
}

as.double.gpuArray <- function(x, ...) as.double(as.vector(x))

as.integer.gpuArray <- function(x, ...) as.integer(as.vector(x))

as.logical.gpuArray <- function(x, ...) as.logical(as.vector(x))

as.complex.gpuArray <- function(x, ...) as.complex(as.vector(x))

as.character.gpuArray <- function(x, ...) as.character(as.vector(x))

as.list.gpuArray <- function(x, ...) as.list(plain(x), ...)

as.matrix.gpuArray <- function(x, ...) as.matrix(plain(x), ...)

as.array.gpuArray <- function(x, ...) as.array(plain(x), ...)

as.table.gpuArray <- function(x, ...) as.table(plain(x), ...)

as.ts.gpuArray <- function(x, ...) stats::as.ts(plain(x), ...)

as.data.frame.gpuArray <- function(x, row.names = NULL, optional = FALSE, ...) {
  if (rank_of(x) > 1L) {
    return(as.data.frame(plain(x), row.names = row.names, optional = optional, ...))
  }
  as.data.frame(plain(x), row.names, optional, ..., nm = deparse1(substitute(x)))
}

format.gpuArray <- function(x, ...) format(plain(x), ...)

xtfrm.gpuArray <- function(x) as.vector(x)

mtfrm.gpuArray <- function(x) as.vector(x)

plot.gpuArray <- function(x, y = NULL, ..., xlab = NULL, ylab = NULL) {
  if (is.null(xlab) && is.null(ylab)) {
    texts <- list(deparse1(substitute(x)), if (!is.null(y)) deparse1(substitute(y)))
    x <- plain(x)
    y <- plain(y)
    points <- grDevices::xy.coords(x, y, texts[[1L]], texts[[2L]])
    xlab <- points$xlab
    ylab <- points$ylab
  }
  plot(plain(x), plain(y), ..., xlab = xlab, ylab = ylab)
}

image.gpuArray <- function(x, ...) graphics::image(plain(x), ...)

barplot.gpuArray <- function(height, ...) graphics::barplot(plain(height), ...)

diffinv.gpuArray <- function(x, ...) stats::diffinv(plain(x), ...)

kernapply.gpuArray <- function(x, ...) stats::kernapply(plain(x), ...)

# Calls `f` with the arguments that were given to its call in `frame`, the first of them fetched.
called_on_host <- function(f, frame) {
  names <- names(formals(f))
  given <- Filter(function(name) !eval(call("missing", name), frame), setdiff(names, "..."))
  frame[[names[1L]]] <- plain(frame[[names[1L]]])
  arguments <- c(lapply(stats::setNames(nm = given), as.name), if ("..." %in% names) quote(...))
  eval(as.call(c(f, arguments)), frame)
}

fetching_method <- function(generic) {
  force(generic)
  `formals<-`(function() called_on_host(generic, environment()), value = formals(generic))
}

# Base R's versions refuse a vector that has a class, or would leave a mixture of two classes.
for (name in c("dotchart", "embed", "I", "rle", "toeplitz", "ts")) {
  setGeneric(name)
  setMethod(name, "gpuArray", fetching_method(getGeneric(name)@default))
}
rm(name)

setGeneric("is.vector")

setMethod("is.vector", "gpuArray", function(x, mode = "any") {
  rank_of(x) == 1L && !length(extra_attributes(x)) && base::is.vector(vector(plain_type(x)), mode)
})
