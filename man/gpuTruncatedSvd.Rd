\name{gpuTruncatedSvd}
\alias{gpuTruncatedSvd}
\title{The Leading Singular Values and Vectors, by Random Projection}
\description{
  Much faster than \code{svd} when few components are wanted. The result is an approximation, which
  is close when the singular values after the first \code{rank} fall quickly.
}
\usage{gpuTruncatedSvd(x, rank, oversamples = 10, iterations = 4, seed = NULL)}
\arguments{
  \item{x}{A matrix, on the device or plain.}
  \item{rank}{How many components to find.}
  \item{oversamples}{How many more directions to search.}
  \item{iterations}{The number of power iterations. Use more if the singular values fall slowly.}
  \item{seed}{As for \code{\link{gpuRnorm}}.}
}
\value{A list of \code{d}, \code{u} and \code{v} on the device, as from \code{svd}.}
\references{
  Halko, N., Martinsson, P. G. and Tropp, J. A. (2011). Finding structure with randomness.
  \emph{SIAM Review}, 53, 217--288.
}
\examples{
if (any(listDevices()$available)) gpuTruncatedSvd(volcano, 3, seed = 1)$d
}
