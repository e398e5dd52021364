\name{gpuSparseMatrix}
\alias{gpuSparseMatrix}
\alias{gpuSparseMatrix-class}
\alias{\%*\%,ANY,gpuSparseMatrix-method}
\alias{\%*\%,gpuSparseMatrix,ANY-method}
\alias{\%*\%,gpuSparseMatrix,gpuSparseMatrix-method}
\alias{Arith,ANY,gpuSparseMatrix-method}
\alias{Arith,gpuSparseMatrix,ANY-method}
\alias{Arith,gpuSparseMatrix,gpuSparseMatrix-method}
\alias{Arith,gpuSparseMatrix,missing-method}
\alias{coerce,gpuSparseMatrix,CsparseMatrix-method}
\alias{coerce,gpuSparseMatrix,dgCMatrix-method}
\alias{coerce,gpuSparseMatrix,dMatrix-method}
\alias{coerce,gpuSparseMatrix,generalMatrix-method}
\alias{coerce,gpuSparseMatrix,lMatrix-method}
\alias{coerce,gpuSparseMatrix,matrix-method}
\alias{coerce,gpuSparseMatrix,Matrix-method}
\alias{coerce,gpuSparseMatrix,nMatrix-method}
\alias{coerce,gpuSparseMatrix,RsparseMatrix-method}
\alias{coerce,gpuSparseMatrix,sparseMatrix-method}
\alias{coerce,gpuSparseMatrix,symmetricMatrix-method}
\alias{coerce,gpuSparseMatrix,triangularMatrix-method}
\alias{coerce,gpuSparseMatrix,TsparseMatrix-method}
\alias{colMeans,gpuSparseMatrix-method}
\alias{colSums,gpuSparseMatrix-method}
\alias{Compare,ANY,gpuSparseMatrix-method}
\alias{Compare,gpuSparseMatrix,ANY-method}
\alias{Compare,gpuSparseMatrix,gpuSparseMatrix-method}
\alias{crossprod,ANY,gpuSparseMatrix-method}
\alias{crossprod,gpuSparseMatrix,ANY-method}
\alias{crossprod,gpuSparseMatrix,gpuSparseMatrix-method}
\alias{diag,gpuSparseMatrix-method}
\alias{log,gpuSparseMatrix-method}
\alias{Math,gpuSparseMatrix-method}
\alias{rowMeans,gpuSparseMatrix-method}
\alias{rowSums,gpuSparseMatrix-method}
\alias{show,gpuSparseMatrix-method}
\alias{Summary,gpuSparseMatrix-method}
\alias{tcrossprod,ANY,gpuSparseMatrix-method}
\alias{tcrossprod,gpuSparseMatrix,ANY-method}
\alias{tcrossprod,gpuSparseMatrix,gpuSparseMatrix-method}
\alias{\%*\%,gpuArray,gpuSparseMatrix-method}
\alias{\%*\%,gpuSparseMatrix,gpuArray-method}
\alias{Arith,gpuArray,gpuSparseMatrix-method}
\alias{Arith,gpuSparseMatrix,gpuArray-method}
\alias{Compare,gpuArray,gpuSparseMatrix-method}
\alias{Compare,gpuSparseMatrix,gpuArray-method}
\alias{crossprod,gpuArray,gpuSparseMatrix-method}
\alias{crossprod,gpuSparseMatrix,gpuArray-method}
\alias{tcrossprod,gpuArray,gpuSparseMatrix-method}
\alias{tcrossprod,gpuSparseMatrix,gpuArray-method}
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
