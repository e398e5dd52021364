\name{gpuGeigen}
\alias{gpuGeigen}
\title{The Generalised Symmetric Eigenproblem}
\description{
  Solves \eqn{A x = \lambda B x} on the device, by the Cholesky factor of \eqn{B}, as LAPACK's
  \code{dsygv} and \code{zhegv} do.
}
\usage{
gpuGeigen(a, b, only.values = FALSE)
}
\arguments{
  \item{a}{a symmetric or Hermitian matrix, plain or on a device.}
  \item{b}{another of the same size, which is positive definite.}
  \item{only.values}{if \code{TRUE}, no vectors are computed.}
}
\details{
  A matrix that is not symmetric, by the test of \code{\link{isSymmetric}}, is an error. The
  eigenvalues' errors grow with the condition number of \code{b}.
}
\value{
  A list like that of \code{\link{eigen}}, on the device: decreasing \code{values}, and
  \code{vectors} in columns, scaled so that \code{Conj(t(vectors)) \%*\% b \%*\% vectors} is the identity.
}
\examples{
if (any(listDevices()$available)) {
  x <- as.matrix(iris[1:4])
  within <- crossprod(resid(lm(x ~ iris$Species)))
  gpuGeigen(gpuMatrix(149 * cov(x) - within), within)$values
}
}
