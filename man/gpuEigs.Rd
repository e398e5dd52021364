\name{gpuEigs}
\alias{gpuEigs}
\alias{gpuSvds}
\alias{gpuLobpcg}
\alias{prcomp.gpuSparseMatrix}
\title{A Few Eigenvalues, Singular Values or Principal Components of a Sparse Matrix}
\description{
  \code{gpuEigs} finds \code{k} eigenpairs of a symmetric or Hermitian matrix, and \code{gpuSvds} the
  \code{k} largest singular values of any matrix with their vectors, by block Lanczos.
  \code{gpuLobpcg} finds the smallest or largest eigenpairs with the help of a preconditioner. Each
  pair is judged by its own residual, and no convergence is an error. \code{gpuEigs} warns if the
  rounding of hundreds of far larger values hides those wanted; \code{sigma} still finds them.
}
\usage{
gpuEigs(a, k, which = "LM", tol = 0, maxit = 1000, sigma = NULL, v0 = NULL,
        b = NULL, n = NULL, args = NULL)
gpuSvds(a, k, tol = 0, maxit = 1000, v0 = NULL, Atrans = NULL, dim = NULL,
        args = NULL)
gpuLobpcg(a, x0, largest = FALSE, preconditioner = "none", b = NULL,
          constraints = NULL, tol = NULL, maxit = 500)
\method{prcomp}{gpuSparseMatrix}(x, retx = TRUE, center = TRUE, scale. = FALSE,
       tol = NULL, rank. = NULL, ...)
}
\arguments{
  \item{a}{A \code{\link{gpuSparseMatrix}}, what makes one, or a function that multiplies a device
    vector by the matrix.}
  \item{k}{How many to find.}
  \item{which}{\code{"LM"} or \code{"SM"} for the largest or smallest in magnitude, \code{"LA"} or
    \code{"SA"} for the largest or smallest, or \code{"BE"} for both ends.}
  \item{tol}{Each residual as a share of its value; 0 asks for what the type's precision allows.
    For \code{gpuLobpcg} it bounds the residuals' norms, which by default must reach 1.5e-8 of their
    values. For \code{prcomp} it is as in \code{\link[stats]{prcomp}}.}
  \item{maxit}{The most restarts, or iterations of LOBPCG.}
  \item{sigma}{A shift. \code{which} is then said of \code{1 / (value - sigma)}, so the default finds
    the values nearest it. Past 2000 rows the Matrix package factors the shifted matrix, on the host.}
  \item{v0}{A vector to start from. For \code{gpuSvds} it is as long as the shorter side.}
  \item{b}{A positive definite matrix, for the problem \eqn{Ax = \lambda Bx}{A x = value B x}.}
  \item{n, dim, Atrans}{With a function: the matrix's order or dimensions, and the product with its
    transpose.}
  \item{args}{A second argument for those functions.}
  \item{x0}{A matrix to start from, with one column for each pair.}
  \item{largest}{Whether to find the largest.}
  \item{preconditioner}{As for \code{\link{gpuSolve}}.}
  \item{constraints}{A matrix to whose columns the vectors found are orthogonal.}
  \item{x, retx, center, scale., rank., \dots}{As in \code{\link[stats]{prcomp}}. The matrix stays
    sparse if \code{rank.} is given and \code{center} and \code{scale.} are flags.}
}
\value{A list of device arrays, the most wanted first: \code{values} and \code{vectors}, or \code{d},
  \code{u} and \code{v}. \code{gpuLobpcg} adds \code{iterations} and \code{residuals}.

  \code{prcomp} gives base R's list, with the scores on the device. Its \code{sdev} has only the
  components that were found, and \code{totalvar} is the variance of all.}
\examples{
if (any(listDevices()$available)) {
  gpuEigs(gpuSparseMatrix(i = 1:50, j = 1:50, x = 1:50), 2)$values
}
}
