\name{gpuMatrix}
\alias{gpuMatrix}
\alias{gpuVector}
\alias{gpuArray}
\title{Make a Matrix, Vector or Array on a Device}
\description{Copies data to a device. Fetch it with \code{x[]}, \code{as.matrix} or \code{as.vector}.}
\usage{
gpuMatrix(data = 0, nrow = NA, ncol = NA, type = NULL, byrow = FALSE, dimnames = NULL,
          device = NULL, ctx_id = NULL)
gpuVector(data = 0, length = NULL, type = NULL, device = NULL, ctx_id = NULL)
gpuArray(data = 0, dim = NULL, dimnames = NULL, type = NULL, device = NULL)
}
\arguments{
  \item{data}{a vector, matrix, array, table, time series, numeric data frame or device array.}
  \item{nrow, ncol, byrow, dimnames}{as for \code{\link{matrix}}. A matrix keeps its shape and its
    dimnames unless another shape is given.}
  \item{dim}{as for \code{\link{array}}, with any number of extents. By default \code{data} keeps
    its shape and its dimnames.}
  \item{length}{the length to which \code{data} is recycled.}
  \item{type}{\code{"double"}, \code{"float"}, \code{"integer"}, \code{"logical"},
    \code{"dcomplex"} or \code{"fcomplex"}. By default the data keeps its type, except that on a
    device without doubles they become floats, with one warning.}
  \item{device}{a \link[=setDevice]{selector}; by default the current device.}
  \item{ctx_id}{a row of \code{\link{listContexts}}, in place of \code{device}.}
}
\value{An object of class \code{gpuMatrix} or \code{gpuVector}, or \code{gpuArray} for more than
  two dimensions.}
\seealso{\link{gpuArray-methods} for what can be done with it.}
\examples{
if (any(listDevices()$available)) {
  x <- gpuMatrix(mtcars)
  print(crossprod(scale(x)) / (nrow(x) - 1))
}
}
