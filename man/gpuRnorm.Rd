\name{gpuRnorm}
\alias{gpuRnorm}
\alias{gpuRunif}
\alias{gpuRandInt}
\title{Random Arrays Made on a Device}
\description{
  These follow \code{\link{set.seed}}, but the numbers are not those of \code{rnorm} and \code{runif}.
}
\usage{
gpuRnorm(dim, mean = 0, sd = 1, type = NULL, device = NULL, seed = NULL)
gpuRunif(dim, min = 0, max = 1, type = NULL, device = NULL, seed = NULL)
gpuRandInt(dim, min, max, device = NULL, seed = NULL)
}
\arguments{
  \item{dim}{a vector's length, or the extents of a matrix or an array.}
  \item{mean, sd, min, max}{the distribution's parameters. Integers include both bounds.}
  \item{type}{\code{"double"} or \code{"float"}.}
  \item{device}{a \link[=setDevice]{selector}; by default the current device.}
  \item{seed}{a whole number, which gives the same stream on every device and in Python. By default
    one is drawn from R's generator.}
}
\value{A device array.}
\examples{
if (any(listDevices()$available)) mean(gpuRunif(1e5)^2 + gpuRunif(1e5)^2 < 1) * 4
}
