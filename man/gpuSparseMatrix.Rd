\name{gpuSparseMatrix}
\alias{gpuSparseMatrix}
\alias{gpuSparseMatrix-class}
\title{Sparse Matrices on a Device}
\description{
  Makes a real sparse matrix, in compressed rows. Its memory grows with its entries and rows.
}
\usage{
gpuSparseMatrix(data, i, j, x = 1, dims = NULL, dimnames = NULL, type = NULL,
                device = NULL)
}
\arguments{
  \item{data}{A sparse matrix of any class of the Matrix package, or a dense matrix.}
  \item{i, j, x}{In place of \code{data}: the entries' rows, columns and values, in any order.
    Repeated entries are summed.}
  \item{dims}{With \code{i} and \code{j}: the numbers of rows and columns, if not their maxima.}
  \item{dimnames}{Names of rows and columns, if not those of \code{data}.}
  \item{type}{\code{"double"} or \code{"float"}.}
  \item{device}{A device or a selector, as for \code{\link{gpuMatrix}}.}
}
\details{
  These work on the device: \code{\%*\%}, \code{crossprod} and \code{tcrossprod} with vectors, dense
  and sparse matrices on either side; \code{t}, \code{diag}, \code{isSymmetric}; row and column sums
  and means; arithmetic, comparisons, the groups \code{Math} and \code{Summary}; and
  \code{\link[=gpuSolve]{solve}}. Arithmetic gives a sparse result if zeros stay zero, and otherwise a
  dense one, as do comparisons.

  \code{x[]} fetches a \code{dgCMatrix}, and \code{as(x, "TsparseMatrix")} and the like any other
  class; both need the Matrix package. \code{as.matrix(x)} fetches a plain matrix, and
  \code{gpuMatrix(x)} is the dense matrix on the device. There are no subscripts.
}
\value{A \code{gpuSparseMatrix}. Its rows, columns and entries each number less than \eqn{2^{31}}.}
\seealso{\code{\link{gpuSolve}}, \code{\link{gpuEigs}}}
\examples{
if (any(listDevices()$available)) {
  a <- gpuSparseMatrix(i = c(1, 3, 3), j = c(2, 1, 3), x = c(4, 5, 6))
  a \%*\% 1:3
}
}
