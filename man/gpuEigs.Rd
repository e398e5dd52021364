\name{gpuEigs}
\alias{gpuEigs}
\alias{gpuSvds}
\title{A Few Eigenvalues or Singular Values of a Sparse Matrix}
\description{
  Finds \code{k} eigenpairs of a symmetric matrix, or the \code{k} largest singular values of any
  matrix with their vectors, by block Lanczos. No convergence is an error.
}
\usage{
gpuEigs(a, k, which = "LM", tol = 0, maxit = 1000)
gpuSvds(a, k, tol = 0, maxit = 1000)
}
\arguments{
  \item{a}{A \code{\link{gpuSparseMatrix}}, or what makes one.}
  \item{k}{How many to find.}
  \item{which}{\code{"LM"} for the largest in magnitude, \code{"LA"} for the largest, or \code{"SA"}
    for the smallest.}
  \item{tol}{The relative residual to reach. 0 asks for what the type's precision allows.}
  \item{maxit}{The most restarts.}
}
\value{A list of device arrays, the most wanted first: \code{values} and \code{vectors}, or \code{d},
  \code{u} and \code{v}.}
\examples{
if (any(listDevices()$available)) {
  gpuEigs(gpuSparseMatrix(i = 1:50, j = 1:50, x = 1:50), 2)$values
}
}
