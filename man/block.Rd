\name{block}
\alias{block}
\alias{slice}
\alias{inplace}
\alias{permute}
\title{Write to a Device Array in Place}
\description{
  Unlike ordinary assignment, these functions of gpuR's change an array and every copy of it made by
  \code{<-}. Results computed from it earlier keep their values, and so do copies whose elements,
  names or other attributes were changed. Assigning to a block or a slice writes to its parent, also
  once the block has names. Assigning to the parent, or to its names, makes it such a copy, which
  ends that link.
}
\usage{
block(object, rowStart, rowEnd, colStart, colEnd)
slice(object, start, end)
inplace(f, x, y)
permute(x, MARGIN = 1, order)
}
\arguments{
  \item{object}{a device matrix for \code{block}, and a device vector for \code{slice}.}
  \item{rowStart, rowEnd, colStart, colEnd, start, end}{the bounds, both included.}
  \item{f}{a function. \code{f(x)} or \code{f(x, y)} overwrites the first that is on a device.}
  \item{x, y}{device arrays; one of them may be plain.}
  \item{MARGIN, order}{1 for rows or 2 for columns, and their new order.}
}
\value{The block or slice; or, invisibly, the array that was written.}
\examples{
if (any(listDevices()$available)) {
  x <- gpuMatrix(1:9, 3)
  corner <- block(x, 1, 2, 1, 2)
  corner[] <- 0L
  x[]
}
}
