\name{gpuWarmUp}
\alias{gpuWarmUp}
\title{Build the Usual Kernels Ahead}
\description{
  Builds and checks the kernels of products, factorisations, sums and sorts, so that later first
  calls, in any session, are quick. Run it when making an image, or once on each kind of node of a
  cluster. It shows its progress when R is interactive, and can be interrupted.
}
\usage{
gpuWarmUp(types = NULL, device = NULL)
}
\arguments{
  \item{types}{any of \code{"double"}, \code{"float"}, \code{"dcomplex"} and \code{"fcomplex"}; by
    default the first two, or \code{"float"} on a device without doubles.}
  \item{device}{a \link[=setDevice]{selector}; by default the current device.}
}
\details{
  Kernels are kept in \link[=gpuTune]{the cache}, by device and driver. Each new element-wise
  expression, and each new shape of Fourier transform, still costs a short build.
}
\value{The number of programs that had to be built, invisibly.}
\examples{
\dontrun{gpuWarmUp("double")}
}
