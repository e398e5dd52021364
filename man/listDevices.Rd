\name{listDevices}
\alias{listDevices}
\alias{listPlatforms}
\alias{detectPlatforms}
\alias{detectGPUs}
\alias{detectCPUs}
\alias{platformInfo}
\alias{gpuInfo}
\alias{cpuInfo}
\title{Count and Describe Platforms and Devices}
\description{
  A platform is one vendor's OpenCL driver. They are numbered from 1 in the loader's order, followed
  by installed drivers that the loader does not list. With no driver the counts are 0.
}
\usage{
listDevices()
listPlatforms()
detectPlatforms()
detectGPUs(platform_idx = NULL)
detectCPUs(platform_idx = NULL)
platformInfo(platform_idx = NULL)
gpuInfo(device_idx = NULL, context_idx = NULL)
cpuInfo(device_idx = NULL, context_idx = NULL)
}
\arguments{
  \item{platform_idx}{a number or a \link[=setDevice]{selector}. By default the counts cover all
    platforms, and \code{platformInfo} describes the current one.}
  \item{device_idx}{a selector. By default, the current device if it is of the kind asked for, and
    else the best of that kind.}
  \item{context_idx}{a row of \code{\link{listContexts}}, in place of a selector.}
}
\value{
  Data frames from the \code{list} functions, where \code{problem} says why a row is unusable;
  integers from the \code{detect} functions; and named lists from the \code{Info} functions.
}
\examples{
detectGPUs()
listDevices()
}
