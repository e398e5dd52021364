\name{gpuModels}
\alias{gpuModels}
\alias{lm.fit}
\alias{lm.wfit}
\alias{glm.fit}
\alias{mahalanobis}
\alias{cov.wt}
\alias{kmeans}
\title{Regression and Multivariate Statistics on the Device}
\description{
  These mask the functions of \pkg{stats}, and take the same arguments. With \code{x}, \code{y} or
  \code{w} on a device they work there. Other calls go to the original. \code{lm} and \code{glm}
  build their design on the host, and fit it there.
}
\usage{
lm.fit(x, y, ...)
lm.wfit(x, y, w, ...)
glm.fit(x, y, ...)
mahalanobis(x, center, cov, inverted = FALSE, ...)
cov.wt(x, ...)
kmeans(x, ...)
}
\arguments{
  \item{x}{a matrix with a row for each observation.}
  \item{y, w, center, cov, inverted, ...}{as in \pkg{stats}. Each may be plain or on the device.}
}
\value{
  What \pkg{stats} gives. Parts with a value for each observation stay on the device, as do
  \code{qr} and the results of \code{cov.wt}. Coefficients, \code{R} and centres are plain.
}
\section{Families}{
  \code{glm.fit} runs a family's own functions on device arrays, so those of other packages work
  too. One that calls a function with no device version, as the Cauchit link does, downloads a vector
  in each iteration. Floats converge at an \code{epsilon} of 1e-6 at the least.
}
\section{k-means}{
  A seed gives the starting centres that it gives in \pkg{stats}, and Lloyd's method gives the same
  clusters.

  The default method and MacQueen's move one row at a time. For up to 100,000 values, \pkg{stats}
  runs them on the host. For more, the device moves many rows in each pass, and 50 passes count as
  one iteration. It stops by the same rule, which for the default is that no move of one row lowers the
  sum of squares. Where clusters overlap, that may be another local optimum than the one \pkg{stats}
  finds.
}
\seealso{\code{\link{gpuLmFit}}, which also uploads plain data.}
\examples{
if (any(listDevices()$available)) {
  x <- gpuMatrix(model.matrix(~ wt + hp, mtcars))
  glm.fit(x, mtcars$carb, family = poisson())$coefficients
}
}
