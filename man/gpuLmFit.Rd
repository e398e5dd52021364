\name{gpuLmFit}
\alias{gpuLmFit}
\title{Least Squares on the Device}
\description{The counterpart of \code{\link[stats]{lm.fit}}, by Householder QR with rank detection.}
\usage{gpuLmFit(x, y, offset = NULL, tol = NULL, singular.ok = TRUE)}
\arguments{
  \item{x}{The design matrix, on the device or plain.}
  \item{y}{The response: a vector, or a matrix with a column for each.}
  \item{offset}{A known part of the linear predictor, or \code{NULL}.}
  \item{tol}{A column is aliased if the columns before it leave less than this share of its norm.
    The default is 1e-7, or 1e-5 for floats.}
  \item{singular.ok}{If \code{FALSE}, an aliased column is an error.}
}
\value{
  The list that \code{lm.fit} gives. \code{coefficients} is plain, with NA for aliased columns.
  \code{residuals}, \code{effects}, \code{fitted.values} and \code{qr} stay on the device.
}
\examples{
if (any(listDevices()$available)) {
  gpuLmFit(model.matrix(~ wt + hp, mtcars), mtcars$mpg)$coefficients
}
}
