\name{gpuKernel}
\alias{gpuKernel}
\title{Run Your Own OpenCL Kernel}
\description{Builds a kernel with the driver's compiler. A mistake is an error that shows its log.}
\usage{gpuKernel(source, file = NULL, name = "", options = "", device = NULL)}
\arguments{
  \item{source, file}{OpenCL C, or a file of it.}
  \item{name}{the kernel's, if there are several.}
  \item{options}{for the compiler, such as \code{"-DWIDTH=4"}.}
  \item{device}{where to try building it now. It runs on its arguments' device.}
}
\value{
  A function that takes the kernel's arguments, by place or by name, and the sizes \code{global} (by
  default the first array's length) and \code{local}. The kernel sees arrays in column-major order
  with no padding. It writes \emph{in place} to those that it does not declare \code{const}, and so
  also to their copies made by \code{<-}. Nothing checks that it stays within them.
}
\examples{
if (any(listDevices()$available)) {
  triple <- gpuKernel("kernel void triple(global int* x) { x[get_global_id(0)] *= 3; }")
  x <- gpuVector(1:4)
  triple(x)
  x[]
}
}
