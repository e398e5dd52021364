\name{gpuMatrix-solvers}
\alias{gpuMatrix-solvers}
\alias{gpuQR-class}
\alias{backsolve,ANY,ANY-method}
\alias{backsolve,ANY,gpuArray-method}
\alias{backsolve,gpuArray,ANY-method}
\alias{backsolve,gpuArray,gpuArray-method}
\alias{chol2inv,gpuArray-method}
\alias{cor,ANY,gpuArray-method}
\alias{cor,gpuArray,ANY-method}
\alias{cor,gpuArray,gpuArray-method}
\alias{cov,ANY,gpuArray-method}
\alias{cov,gpuArray,ANY-method}
\alias{cov,gpuArray,gpuArray-method}
\alias{dist,gpuArray-method}
\alias{eigen,gpuArray-method}
\alias{forwardsolve,ANY,gpuArray-method}
\alias{forwardsolve,gpuArray,ANY-method}
\alias{forwardsolve,gpuArray,gpuArray-method}
\alias{norm,gpuArray,ANY-method}
\alias{norm,gpuArray,missing-method}
\alias{qr.coef,ANY,gpuArray-method}
\alias{qr.coef,gpuQR,ANY-method}
\alias{qr.coef,gpuQR,gpuArray-method}
\alias{qr.fitted,ANY,gpuArray-method}
\alias{qr.fitted,gpuQR,ANY-method}
\alias{qr.fitted,gpuQR,gpuArray-method}
\alias{qr.Q,gpuQR-method}
\alias{qr.qty,ANY,gpuArray-method}
\alias{qr.qty,gpuQR,ANY-method}
\alias{qr.qty,gpuQR,gpuArray-method}
\alias{qr.qy,ANY,gpuArray-method}
\alias{qr.qy,gpuQR,ANY-method}
\alias{qr.qy,gpuQR,gpuArray-method}
\alias{qr.R,gpuQR-method}
\alias{qr.resid,ANY,gpuArray-method}
\alias{qr.resid,gpuQR,ANY-method}
\alias{qr.resid,gpuQR,gpuArray-method}
\alias{qr.solve,ANY,gpuArray-method}
\alias{qr.solve,gpuArray,ANY-method}
\alias{qr.solve,gpuArray,gpuArray-method}
\alias{qr.solve,gpuQR,ANY-method}
\alias{qr.solve,gpuQR,gpuArray-method}
\alias{qr.X,gpuQR-method}
\alias{norm,ANY,missing-method}
\alias{rcond,ANY,missing-method}
\alias{rcond,gpuMatrix,ANY-method}
\alias{rcond,gpuMatrix,missing-method}
\alias{solve,matrix,gpuArray-method}
\alias{svd,gpuArray-method}
\title{Base R's Solvers, Decompositions and Covariances on Device Matrices}
\description{
  These take device matrices, in float or double, real or complex, with base R's arguments, names and errors:
  \itemize{
    \item \code{solve}, \code{chol}, \code{chol2inv}, \code{backsolve}, \code{forwardsolve};
    \item \code{det}, \code{determinant}, \code{rcond}, \code{norm}, which give plain numbers;
    \item \code{qr}, whose result of class \code{gpuQR} has \code{$rank} and \code{$pivot}, with
      \code{qr.Q}, \code{qr.R}, \code{qr.qy}, \code{qr.qty}, \code{qr.coef} (NA for aliased columns),
      \code{qr.fitted}, \code{qr.resid}, \code{qr.solve} and \code{qr.X}. Either the factorisation or
      \code{y} may be plain;
    \item \code{eigen}, \code{svd}, \code{prcomp};
    \item \code{cov}, \code{cor}, \code{var}, with every \code{use}, and \code{dist}.
  }
  Long work can be interrupted, and shows its progress when R is interactive.
}
\section{What runs on the host}{
  These fetch the whole matrix and call base R: \code{eigen} of a matrix that is
  not symmetric or Hermitian, \code{qr(LAPACK = TRUE)}, \code{qr} of a complex
  matrix (which is always LAPACK's pivoted form), what is done with those two results, \code{qr.X} of a
  wide matrix or with \code{complete} or \code{ncol}, and \code{method = "kendall"}.

  On a CPU device, base R's LAPACK also serves \code{solve}, \code{det}, \code{chol} without
  pivoting, \code{qr}, \code{eigen} and \code{svd} of a matrix with at most 256 rows or columns,
  unless the environment variable \env{GPULA_HOST_LAPACK} is \code{0}.
}
\section{Differences from base R}{
  \itemize{
    \item The sign of an eigenvector, a singular vector or a principal component is arbitrary, and
      may differ from base R's.
    \item \code{dist} gives the full symmetric matrix on the device; \code{as.dist(d)} makes base
      R's object. Its methods are those of \code{\link{distance}}.
    \item Of the result of \code{prcomp}, only the scores \code{$x} stay on the device.
    \item \code{chol(pivot = TRUE)} has zeros in the rows past its rank, where base R may leave other values.
    \item \code{backsolve}, \code{forwardsolve} and \code{chol2inv} keep imaginary parts.
    \item For floats, the default \code{tol} of \code{solve} is the epsilon of floats, and that of
      \code{qr} is 1e-5.
  }
}
\seealso{\code{\link{lu}}, \code{\link{expm}}, \code{\link{gpuGeigen}},
  \code{\link{gpuLmFit}}, \code{\link{gpuTruncatedSvd}}, \link{gpuArray-methods}}
\examples{
if (any(listDevices()$available)) {
  x <- gpuMatrix(USArrests)
  solve(cor(x))
}
}
