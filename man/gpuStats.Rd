\name{gpuStats}
\alias{gpuStats}
\alias{synchronize}
\alias{memoryLimit}
\alias{setMemoryLimit}
\alias{releaseCachedMemory}
\title{Waiting, Counters and Memory}
\description{
  Work runs in the background, and element-wise work only when its result is needed. To time it,
  end with \code{synchronize}. Memory returns to a pool when R collects an array; the pool asks for
  a collection before it runs short.
}
\usage{
synchronize(...)
gpuStats(device = NULL)
memoryLimit(device = NULL)
setMemoryLimit(bytes, device = NULL)
releaseCachedMemory(device = NULL)
}
\arguments{
  \item{...}{device arrays to compute and wait for; with none, all pending results.}
  \item{device}{a \link[=setDevice]{selector}; by default the current device.}
  \item{bytes}{the most that the pool may hold. At first it is \env{GPULA_MEMORY_LIMIT}, or else the
    device's memory.}
}
\value{
  \code{gpuStats} gives a list of \code{bytes_in_use}, \code{bytes_cached}, \code{bytes_peak},
  \code{bytes_uploaded}, \code{bytes_downloaded}, \code{kernels_launched} and
  \code{kernels_compiled}, which leaves out loads from the cache.
  The peak is since the last \code{releaseCachedMemory()}.
  \code{setMemoryLimit} gives the earlier limit, invisibly.
}
\examples{
if (any(listDevices()$available)) {
  x <- gpuRnorm(c(200, 200))
  print(system.time(synchronize(x \%*\% x)))
  str(gpuStats())
}
}
