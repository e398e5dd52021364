\name{gpuSolve}
\alias{gpuSolve}
\title{Solvers for Sparse Systems}
\description{
  Solves \eqn{Ax = b}, real or complex, by conjugate gradients, MINRES, BiCGStab or GMRES, or in the
  sense of least squares by LSQR. It is an error if the residual, recomputed from \code{x}, misses
  the tolerance. Long iterations show progress and can be interrupted.
}
\usage{
gpuSolve(a, b, method = c("auto", "cg", "bicgstab", "gmres", "minres", "lsqr"),
         preconditioner = "none", tol = NULL, maxit = NULL, restart = 30,
         x0 = NULL, Atrans = NULL, n = NULL, args = NULL)
}
\arguments{
  \item{a}{A \code{\link{gpuSparseMatrix}}, what makes one, or a function that multiplies a device
    vector by the matrix. Only \code{"lsqr"} takes one that is not square.}
  \item{b}{A vector.}
  \item{method}{\code{"cg"} needs a symmetric definite matrix, and \code{"minres"} a symmetric one.
    See below for \code{"auto"}.}
  \item{preconditioner}{\code{"none"}, \code{"jacobi"}, \code{"ilu0"}, \code{"ilut"},
    \code{"ichol0"} or \code{"amg"}; the \link[=gpuCholesky]{factors} of a nearby matrix; or a
    function of a vector. Incomplete factors and multigrid's aggregates are found on the host, and
    applied on the device.}
  \item{tol}{The residual's norm as a share of that of \code{b}: by default 1e-8, or 1e-4 for floats.
    LSQR also stops when the gradient is that small.}
  \item{maxit}{The most iterations.}
  \item{restart}{The iterations in one cycle of GMRES.}
  \item{x0}{A first guess.}
  \item{Atrans, n}{For LSQR with a function: the product with the transpose, and the number of
    unknowns.}
  \item{args}{A second argument for the functions \code{a} and \code{Atrans}.}
}
\details{
  For a matrix, \code{"auto"} also requires each row's residual to be the share \code{tol} of that
  row's own terms, or as small as rounding allows. With no preconditioner, it scales the system and
  starts with CG if the matrix is symmetric and its diagonal has one sign, and else with BiCGStab.
  If that stalls it tries others, and last a factorisation, unless \code{maxit} is given. With a
  named preconditioner, it is CG for a symmetric matrix (except with ILUT) and BiCGStab for others.
  For a function it is MINRES or GMRES.

  \code{solve(a, b)} takes a vector or a matrix, and refines each row's residual to rounding's level.
  It factors a system of up to 2000 rows as a dense one. A larger one is iterated, or factored on
  the host by the Matrix package if its band is narrow or iteration stalls. The result is dense. A
  singular matrix is an error, and so is \code{NA} or \code{Inf} in \code{a} or \code{b}.
}
\value{A list of the device vector \code{x}, \code{iterations}, the relative \code{residual} and
  \code{method}, which may be \code{"direct"}.}
\examples{
if (any(listDevices()$available)) {
  a <- gpuSparseMatrix(i = c(1:9, 1:8, 2:9), j = c(1:9, 2:9, 1:8), x = rep(c(2, -1), c(9, 16)))
  gpuSolve(a, 1:9, "cg")
}
}
