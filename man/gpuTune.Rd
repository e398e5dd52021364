\name{gpuTune}
\alias{gpuTune}
\alias{productTier}
\title{Tune Matrix Products for a Device}
\description{
  \code{gpuTune} times and checks candidate kernels, and stores the fastest for this device and
  driver, for R and Python alike. It is worth running once on hardware other than NVIDIA's.
}
\details{
  Tuning and compiled kernels are kept in \env{GPULA_CACHE_DIR}, or else in
  \code{tools::R_user_dir("gpula", "cache")}, which may be deleted at any time. Tuning in
  \file{~/.cache/gpula}, where Python keeps it, is read too.
}
\usage{
gpuTune(seconds = 60, device = NULL)
productTier(type = "double", device = NULL)
}
\arguments{
  \item{seconds}{about how long to search.}
  \item{device}{a \link[=setDevice]{selector}; by default the current device.}
  \item{type}{\code{"double"} or \code{"float"}.}
}
\value{
  \code{gpuTune} gives a data frame of the winners, with the speed before and after.
  \code{productTier} names the tier of large products: \code{"ozaki"} (int8 units),
  \code{"tensor"}, \code{"portable"} or \code{"viennacl"}.
}
\examples{
if (any(listDevices()$available)) productTier("float")
}
