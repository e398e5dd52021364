\name{gpuCholesky}
\alias{gpuCholesky}
\alias{Cholesky}
\alias{gpuCholesky-class}
\alias{gpuSparseLU-class}
\alias{gpuSparseFactor-class}
\alias{show,gpuSparseFactor-method}
\alias{coerce,gpuCholesky,CsparseMatrix-method}
\alias{coerce,gpuCholesky,Matrix-method}
\alias{coerce,gpuCholesky,sparseMatrix-method}
\title{Factors of Sparse Matrices}
\description{
  \code{Cholesky(A)} and \code{lu(A)} give factors of a \code{\link{gpuSparseMatrix}} that serve many
  solves. The Matrix package finds them on the host, and the device solves with them.
}
\usage{
Cholesky(A, ...)
}
\arguments{
  \item{A}{A symmetric positive definite \code{gpuSparseMatrix}. Anything else goes to the Matrix
    package's function, if that is attached.}
  \item{\dots}{\code{perm}, \code{LDL}, \code{super} and \code{Imult}, as in the Matrix package.
    \code{super} only sets the default of \code{LDL}.}
}
\details{
  \code{solve(factor, b)} takes a vector or a matrix, and refines each solution as
  \code{\link[=gpuSolve]{solve}} does. Cholesky's factor also takes Matrix's \code{system}, and
  \code{update(factor, parent, mult)} factors another matrix. \code{expand(factor)} gives \code{P} and
  \code{L}, or \code{P}, \code{L}, \code{U} and \code{Q}.

  As in the Matrix package, \code{determinant} of Cholesky's factor is the root of the matrix's
  determinant, unless \code{sqrt = FALSE}. \code{determinant(A)} and \code{det(A)} take the matrix
  itself, and \code{chol(A)} gives the sparse upper triangle. A factor that was saved is found again
  on its first use.
}
\value{A \code{gpuCholesky}.}
\examples{
\donttest{
if (any(listDevices()$available) && requireNamespace("Matrix", quietly = TRUE)) {
  factor <- Cholesky(gpuSparseDiagonal(x = 1:3))
  solve(factor, c(1, 1, 1))
}
}
}
