\name{vclMatrix}
\alias{vclMatrix}
\alias{vclVector}
\alias{as.gpuMatrix}
\alias{as.gpuVector}
\alias{as.vclMatrix}
\alias{as.vclVector}
\alias{identity_matrix}
\alias{deepcopy}
\title{The Constructors of gpuR}
\description{
  These make the same device arrays as \code{\link{gpuMatrix}} does, under the names that scripts
  written for the package gpuR use. The two families mix freely.
}
\usage{
vclMatrix(data = 0, nrow = NA, ncol = NA, type = NULL, byrow = FALSE, dimnames = NULL,
          device = NULL, ctx_id = NULL)
vclVector(data = 0, length = NULL, type = NULL, device = NULL, ctx_id = NULL,
          col = NULL, row = NULL)
as.gpuMatrix(object, type = NULL)
as.gpuVector(object, type = NULL)
as.vclMatrix(object, type = NULL, ...)
as.vclVector(object, type = NULL, shared = FALSE, ...)
identity_matrix(x, type = NULL)
deepcopy(object, source = FALSE)
}
\arguments{
  \item{data, nrow, ncol, length, type, byrow, dimnames, device, ctx_id, ...}{as for
    \code{\link{gpuMatrix}}. If the option \code{gpuR.default.type} is set, it is the default type
    for doubles.}
  \item{col, row}{the one column or row of a matrix to take.}
  \item{object}{plain data or a device array.}
  \item{shared}{whether writes to the vector reach the matrix, as for a \code{\link{slice}}.}
  \item{x}{the number of rows.}
  \item{source}{must be false for a block or a slice, which does not know its parent.}
}
\value{A device array.}
\examples{
if (any(listDevices()$available)) vclMatrix(1:4, 2, 2, type = "float")
}
