\name{distance}
\alias{distance}
\title{Distances Between the Rows of Two Matrices}
\description{The distances stay accurate for data far from the origin.}
\usage{distance(x, y, method = "euclidean", p = 2)}
\arguments{
  \item{x, y}{Matrices with the same number of columns, on the device or plain.}
  \item{method}{One of \code{"euclidean"}, \code{"sqEuclidean"}, \code{"manhattan"},
    \code{"maximum"}, \code{"minkowski"} and \code{"cosine"}.}
  \item{p}{The power of the Minkowski distance.}
}
\value{A device matrix with a row for each row of \code{x} and a column for each row of \code{y}.}
\examples{
if (any(listDevices()$available)) distance(USArrests[1:2, ], USArrests[3:5, ])
}
