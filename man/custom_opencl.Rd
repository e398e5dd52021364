\name{custom_opencl}
\alias{custom_opencl}
\alias{setup_opencl}
\title{The Custom Kernels of gpuR}
\description{
  Defines a function, named after a file of kernels, that runs them in turn. New scripts are better
  served by \code{\link{gpuKernel}}.
}
\usage{
setup_opencl(objects, intents, queues, kernel_maps = NULL)
custom_opencl(kernel, cl_args, type, envir = globalenv())
}
\arguments{
  \item{objects}{for each argument, its class or \code{"scalar"}.}
  \item{intents}{for each, \code{"IN"}, \code{"OUT"} or \code{"INOUT"}.}
  \item{queues}{for each, the names of the kernels that use it.}
  \item{kernel_maps}{for each, its name in the kernels; by default \code{names(objects)}.}
  \item{kernel}{the file.}
  \item{cl_args}{the result of \code{setup_opencl}.}
  \item{type}{the element type. The kernel's own declarations are what is enforced.}
  \item{envir}{where the function is defined.}
}
\details{
  Kernels see matrices in row-major order with no padding. Parameters named \code{X_size},
  \code{X_size1}, \code{X_size2}, \code{X_internal_size1} and \code{X_internal_size2} are filled in.
  There is one work-item for each element of the first output.
}
\value{A data frame from \code{setup_opencl}, and the function, invisibly, from \code{custom_opencl}.}
