\name{gpuStreamCrossprod}
\alias{gpuStreamCrossprod}
\alias{gpuStreamCov}
\alias{gpuStreamLmFit}
\alias{matrixFile}
\title{Matrices Larger than the Device}
\description{
  \code{crossprod}, \code{cov} and \code{lm.fit} for a plain matrix or a file. Blocks of rows pass
  through the device, each copied while the one before is used, so only the result must fit. Long work
  shows its progress and can be interrupted.
}
\usage{
gpuStreamCrossprod(x, y = NULL, device = NULL)
gpuStreamCov(x, device = NULL)
gpuStreamLmFit(x, y, tol = NULL, device = NULL)
matrixFile(path, nrow, ncol, type = "double", offset = 0)
}
\arguments{
  \item{x, y}{Plain matrices, vectors, data frames of numbers, or \code{matrixFile}s.}
  \item{device}{A device or a selector, as for \code{\link{gpuMatrix}}.}
  \item{tol}{As for \code{\link{gpuLmFit}}.}
  \item{path}{A file that holds a matrix column by column, as \code{writeBin} writes it.}
  \item{nrow, ncol}{Its extents.}
  \item{type}{\code{"double"}, \code{"float"} or \code{"integer"}.}
  \item{offset}{The bytes before the first element.}
}
\value{
  A device matrix. A column with an NA has NA covariances. \code{gpuStreamLmFit} gives a list of
  \code{coefficients}, \code{rank}, \code{df.residual}, the residual sum of squares \code{deviance},
  and a \code{qr} whose \code{qr.R} is that of \code{x}, up to the signs of its rows.
}
\examples{
if (any(listDevices()$available)) {
  path <- tempfile()
  writeBin(unlist(trees), path)
  gpuStreamCov(matrixFile(path, nrow(trees), ncol(trees)))
}
}
