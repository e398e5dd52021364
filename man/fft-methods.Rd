\name{fft-methods}
\alias{fft-methods}
\alias{fft,gpuArray-method}
\alias{mvfft,gpuArray-method}
\alias{convolve,ANY,gpuArray-method}
\alias{convolve,gpuArray,ANY-method}
\alias{convolve,gpuArray,gpuArray-method}
\title{Fourier Transforms and Convolution on a Device}
\description{
  \code{\link[stats]{fft}}, \code{\link[stats]{mvfft}} and \code{\link[stats]{convolve}} take device
  arrays, with their usual arguments, and leave the result on the device.
}
\details{
  Every length takes about \eqn{n \log n}{n log(n)} operations, even a prime one. Floats give
  \code{"fcomplex"} results, and other types \code{"dcomplex"}.

  On a GPU, the first transform of each shape builds kernels, which are kept for later sessions.
  A missing value spoils every term of its transform, as in base R, but may give \code{NaN} for
  \code{NA}. \code{convolve(type = "filter")} with one weight gives a term for each value.
}
\examples{
if (any(listDevices()$available)) {
  x <- gpuVector(c(1, 2, 0, -1))
  Re(fft(fft(x), inverse = TRUE)) / length(x)
}
}
