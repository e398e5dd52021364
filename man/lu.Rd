\name{lu}
\alias{lu}
\alias{expand}
\alias{gpuLU-class}
\alias{solve.gpuLU}
\alias{show,gpuLU-method}
\title{The LU Factorisation of a Device Matrix}
\description{
  \code{lu} factors a matrix once, with partial pivoting, so that \code{solve} can take many
  right-hand sides in turn. \code{expand} gives the factors. Both are as in package \pkg{Matrix}.
}
\usage{
lu(x, ...)

expand(...)

\method{solve}{gpuLU}(a, b, ...)
}
\arguments{
  \item{x}{a device matrix of any shape, real or complex.}
  \item{...}{for \code{lu}, \code{warnSing = FALSE} stops the warning about an exactly singular matrix.
    For \code{expand}, a result of \code{lu}.}
  \item{a}{a result of \code{lu}, for a square matrix.}
  \item{b}{a vector or a matrix, plain or on the device. Without it, the inverse is found.}
}
\details{
  \code{solve} refuses an exactly singular matrix, but does not estimate the condition number: see
  \code{\link{rcond}}.

  Any other object goes to the \code{lu} or \code{expand} that gpula's masks, such as those of
  \pkg{Matrix}. These take gpula's objects too, so the two packages can be attached in either order.
}
\value{
  \code{lu} gives an object of class \code{gpuLU}, with the slots of a \code{denseLU}: \code{x},
  a device vector of the packed factors; \code{perm}, the row that each row was swapped with;
  \code{Dim} and \code{Dimnames}. Its slot \code{rows} has \code{x[rows, ]} equal to \code{L \%*\% U}.

  \code{expand} gives a list of device matrices \code{L}, \code{U} and \code{P}, with \code{x} equal
  to \code{P \%*\% L \%*\% U}.
}
\examples{
if (any(listDevices()$available)) {
  factors <- lu(gpuMatrix(c(1, 3, 2, 4), 2, 2))
  solve(factors, c(1, 1))
  expand(factors)$U
}
}
