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
\alias{gpuSparseDiagonal}
\alias{Math2,gpuSparseMatrix-method}
\alias{Complex,gpuSparseMatrix-method}
\alias{diag<-,gpuSparseMatrix-method}
\alias{chol2inv,gpuSparseMatrix-method}
\alias{solve,matrix,gpuSparseMatrix-method}
\alias{drop,gpuSparseMatrix-method}
\alias{which,gpuSparseMatrix-method}
\alias{norm,gpuSparseMatrix,ANY-method}
\alias{norm,gpuSparseMatrix,missing-method}
\alias{sweep,gpuSparseMatrix,ANY,ANY-method}
\alias{sweep,gpuSparseMatrix,ANY,gpuArray-method}
\alias{Logic,gpuSparseMatrix,gpuSparseMatrix-method}
\alias{Logic,gpuSparseMatrix,ANY-method}
\alias{Logic,ANY,gpuSparseMatrix-method}
\alias{Logic,gpuSparseMatrix,gpuArray-method}
\alias{Logic,gpuArray,gpuSparseMatrix-method}
\alias{kronecker,gpuSparseMatrix,gpuSparseMatrix-method}
\alias{kronecker,gpuSparseMatrix,ANY-method}
\alias{kronecker,ANY,gpuSparseMatrix-method}
\alias{kronecker,gpuSparseMatrix,gpuArray-method}
\alias{kronecker,gpuArray,gpuSparseMatrix-method}
\title{Sparse Matrices on a Device}
\description{
  Makes a sparse matrix in compressed rows, or one with a single diagonal. Its memory grows with its entries and rows.
}
\usage{
gpuSparseMatrix(data, i, j, x = 1, dims = NULL, dimnames = NULL, type = NULL,
                device = NULL)
gpuSparseDiagonal(n = length(x), x = 1, k = 0, type = NULL, device = NULL)
}
\arguments{
  \item{data}{A sparse matrix of any class of the Matrix package, or a dense matrix. Logical
    and integer values become floating ones.}
  \item{i, j, x}{In place of \code{data}: the entries' rows, columns and values, in any order.
    Repeated entries are summed. For a diagonal, \code{x} is one value or all.}
  \item{n, k}{The number of rows and columns, and how far above the main diagonal \code{x} lies.}
  \item{dims}{With \code{i} and \code{j}: the numbers of rows and columns, if not their maxima.}
  \item{dimnames}{Names of rows and columns, if not those of \code{data}.}
  \item{type}{\code{"double"}, \code{"float"}, \code{"dcomplex"} or \code{"fcomplex"}.}
  \item{device}{A device or a selector, as for \code{\link{gpuMatrix}}.}
}
\details{
  These work on the device, as in the Matrix package:
  \itemize{
    \item \code{\%*\%}, \code{crossprod}, \code{tcrossprod} and \code{kronecker}, with vectors, dense
      and sparse matrices on either side; \code{\link[=gpuSolve]{solve}};
    \item subscripts by numbers, names, masks and matrices, and assignment to them. A sparse
      subscript must be logical, such as \code{mask != 0};
    \item \code{cbind}, \code{rbind}, \code{t}, \code{dim<-}, \code{diag}, \code{diag<-}, \code{diff};
    \item row and column sums and means, \code{rowsum}, \code{sweep}, \code{norm}, \code{isSymmetric};
    \item arithmetic, comparisons, and the groups \code{Logic}, \code{Math}, \code{Math2},
      \code{Complex} and \code{Summary};
    \item \code{is.na} and its kin, \code{anyNA}, \code{na.omit}, \code{which}, \code{all.equal};
    \item Matrix's \code{tril}, \code{triu}, \code{band}, \code{forceSymmetric}, \code{symmpart},
      \code{skewpart}, \code{nnzero} and \code{isDiagonal}.
  }
  A result is sparse if zeros stay zero, and otherwise dense. Comparisons are dense while the device
  has 24 bytes for each element. A single row or column is a dense vector unless \code{drop = FALSE}.
  An assignment makes the matrix anew, so set many elements at once. Other functions, such as
  \code{sort}, \code{scale}, \code{chol2inv} and \code{apply}, work on the dense matrix or fail.

  \code{x[]} fetches a \code{dgCMatrix}, and \code{as(x, "TsparseMatrix")} and the like any other
  class; both need the Matrix package, which holds no complex numbers. \code{as.matrix(x)} fetches a
  plain matrix, and \code{gpuMatrix(x)} is the dense matrix on the device.
}
\value{A \code{gpuSparseMatrix}. Its rows, columns and entries each number less than \eqn{2^{31}}.}
\seealso{\code{\link{gpuSolve}}, \code{\link{gpuCholesky}}, \code{\link{gpuEigs}}}
\examples{
if (any(listDevices()$available)) {
  a <- gpuSparseMatrix(i = c(1, 3, 3), j = c(2, 1, 3), x = c(4, 5, 6))
  a \%*\% 1:3
}
}
