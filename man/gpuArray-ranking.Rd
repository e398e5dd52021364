\name{gpuArray-ranking}
\alias{gpuArray-ranking}
\alias{rank}
\alias{rank,ANY-method}
\alias{rank,gpuArray-method}
\alias{match}
\alias{\%in\%}
\alias{findInterval}
\alias{findInterval,ANY,ANY-method}
\alias{findInterval,ANY,gpuArray-method}
\alias{findInterval,gpuArray,ANY-method}
\alias{findInterval,gpuArray,gpuArray-method}
\alias{tabulate}
\alias{tabulate,ANY-method}
\alias{tabulate,gpuArray-method}
\alias{IQR}
\alias{IQR,ANY-method}
\alias{IQR,gpuArray-method}
\alias{anyDuplicated.gpuArray}
\alias{cut.gpuArray}
\alias{duplicated.gpuArray}
\alias{hist.gpuArray}
\alias{is.unsorted.gpuArray}
\alias{unique.gpuArray}
\title{Ranks, Matches, Bins and Quantiles on a Device}
\description{
  These functions take base R's arguments and give its results, and do their work on the device.
  Other objects go to base R, or to the package whose \code{match} or \code{\%in\%} is masked.
}
\usage{
match(x, table, nomatch = NA_integer_, incomparables = NULL)

x \%in\% table
}
\arguments{
  \item{x, table, nomatch, incomparables}{as for \code{\link[base]{match}}, which these two mask.}
}
\section{Results}{
  \tabular{ll}{
    \strong{Function} \tab \strong{Result} \cr
    \code{rank}, \code{tabulate}, \code{unique} \tab a device array \cr
    \code{match}, \code{\%in\%}, \code{findInterval} \tab a device vector if \code{x} is on a
      device, and else a plain one \cr
    \code{duplicated} \tab a device array, or a plain one for the rows or columns of a matrix \cr
    \code{cut} \tab a plain factor, or with \code{labels = FALSE} a device vector \cr
    \code{hist}, \code{median}, \code{quantile}, \code{IQR}, \code{mad} \tab plain values \cr
    \code{anyDuplicated}, \code{is.unsorted} \tab plain values
  }
}
\details{
  Medians and quantiles are found by selection, which is several times quicker than a sort.

  \code{unique} and \code{duplicated} compare the rows of a matrix, or its slices along
  \code{MARGIN}, which must be given by name.

  \code{match} and \code{\%in\%} download the array if the other argument is text, a factor, a list
  or any other classed object. Plain doubles are rounded before they are matched with floats, as
  they are for \code{==}.

  \code{rank(x, ties.method = "random")} draws from R's generator on the host, so it follows
  \code{set.seed} as base R does.

  A function given to \code{hist} as \code{breaks} gets a device vector.
}
\seealso{\link{gpuArray-methods}}
\examples{
if (nrow(listDevices()) > 0) {
  x <- gpuVector(c(3L, 1L, 4L, 1L, 5L, NA))
  print(rank(x))
  print(x \%in\% c(1L, 5L))
  print(tabulate(x))
}
}
