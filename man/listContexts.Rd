\name{listContexts}
\alias{listContexts}
\alias{currentContext}
\alias{setContext}
\alias{deviceType}
\alias{deviceHasDouble}
\alias{assert_has_double}
\title{The Contexts of gpuR}
\description{
  A context is a row of \code{\link{listDevices}}. Its number depends on the order of platforms, so
  new scripts are better served by \code{\link{setDevice}}.
}
\usage{
listContexts()
currentContext()
setContext(id = 1L)
deviceType(device_idx = NULL, context_idx = NULL)
deviceHasDouble(gpu_idx = NULL, context_idx = NULL)
assert_has_double(device_idx = NULL, context_idx = NULL, severity = "stop")
}
\arguments{
  \item{id, context_idx}{a context's number; by default the current one.}
  \item{device_idx, gpu_idx}{1, since a context has one device, or a selector.}
  \item{severity}{unused.}
}
\value{In order: a data frame, a number, \code{NULL}, a string, a flag, and \code{TRUE} or an error.}
\examples{listContexts()}
