\name{expm}
\alias{expm}
\title{The Exponential of a Device Matrix}
\description{
  Computes the matrix exponential by scaling and squaring, after Al-Mohy and Higham (2009).
}
\usage{
expm(x, ...)
}
\arguments{
  \item{x}{a square device matrix, real or complex.}
  \item{...}{for a masked function.}
}
\details{
  Anything that is not on a device goes to the \code{expm} that this one masks, such as that of
  package \pkg{Matrix}. \code{Matrix::expm} takes device matrices too, so the two packages can be
  attached in either order.
}
\value{
  A device matrix with the dimnames of \code{x}. It is all \code{NaN} if \code{x} has a missing or
  infinite value.
}
\examples{
if (any(listDevices()$available)) {
  expm(gpuMatrix(c(0, pi, -pi, 0), 2, 2))
}
}
