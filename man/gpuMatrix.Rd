\name{gpuMatrix}
\alias{gpuMatrix}
\alias{gpuVector}
\title{Make a Matrix or Vector on a Device}
\description{Copies data to a device. Fetch it with \code{x[]}, \code{as.matrix} or \code{as.vector}.}
\usage{
gpuMatrix(data = 0, nrow = NA, ncol = NA, type = NULL, byrow = FALSE, dimnames = NULL,
          device = NULL, ctx_id = NULL)
gpuVector(data = 0, length = NULL, type = NULL, device = NULL, ctx_id = NULL)
}
\arguments{
  \item{data}{a vector, matrix, table, time series, numeric data frame or device array.}
  \item{nrow, ncol, byrow, dimnames}{as for \code{\link{matrix}}. A matrix keeps its shape and its
    dimnames unless another shape is given.}
  \item{length}{the length to which \code{data} is recycled.}
  \item{type}{\code{"double"}, \code{"float"}, \code{"integer"}, \code{"logical"},
    \code{"dcomplex"} or \code{"fcomplex"}. By default the data keeps its type, except that on a
    device without doubles they become floats, with one warning.}
  \item{device}{a \link[=setDevice]{selector}; by default the current device.}
  \item{ctx_id}{a row of \code{\link{listContexts}}, in place of \code{device}.}
}
\value{An object of class \code{gpuMatrix} or \code{gpuVector}.}
\seealso{\link{gpuArray-methods} for what can be done with it.}
\examples{
if (any(listDevices()$available)) {
  x <- gpuMatrix(mtcars)
  print(crossprod(scale(x)) / (nrow(x) - 1))
}
}
