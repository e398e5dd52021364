\name{gpuSolve}
\alias{gpuSolve}
\title{Iterative Solvers for Sparse Systems}
\description{
  Solves \eqn{Ax = b} by conjugate gradients, BiCGStab or GMRES. It is an error if the residual,
  recomputed from \code{x}, misses the tolerance. Long solves show progress and can be interrupted.
}
\usage{
gpuSolve(a, b, method = c("auto", "cg", "bicgstab", "gmres"),
         preconditioner = "none", tol = NULL, maxit = NULL, restart = 30,
         x0 = NULL)
}
\arguments{
  \item{a}{A square \code{\link{gpuSparseMatrix}}, or what makes one.}
  \item{b}{A vector.}
  \item{method}{\code{"cg"} needs a symmetric definite matrix. See below for \code{"auto"}.}
  \item{preconditioner}{\code{"none"}, \code{"jacobi"}, \code{"ilu0"}, \code{"ilut"},
    \code{"ichol0"} or \code{"amg"}. Incomplete factors and multigrid's aggregates are found on
    the host, and applied on the device.}
  \item{tol}{The residual's norm as a share of that of \code{b}: by default 1e-8, or 1e-4 for floats.}
  \item{maxit}{The most iterations.}
  \item{restart}{The iterations in one cycle of GMRES.}
  \item{x0}{A first guess.}
}
\details{
  With no preconditioner, \code{"auto"} tries these until one converges: CG with Jacobi, if the matrix
  is symmetric and its diagonal has one sign; BiCGStab with ILU0; GMRES with ILUT; plain GMRES. It also
  accepts a residual as small as rounding allows. With a preconditioner, it is CG for a symmetric
  matrix (except with ILUT) and BiCGStab for others.

  \code{solve(a, b)} takes a vector or a matrix. It factors a system of up to 2000 rows as a dense
  one, and gives a larger one to \code{"auto"} with a tolerance of 1e-12, or 1e-6 for floats.
}
\value{A list of the device vector \code{x}, \code{iterations}, the relative \code{residual} and
  \code{method}.}
\examples{
if (any(listDevices()$available)) {
  a <- gpuSparseMatrix(i = c(1:9, 1:8, 2:9), j = c(1:9, 2:9, 1:8), x = rep(c(2, -1), c(9, 16)))
  gpuSolve(a, 1:9, "cg")
}
}
