\name{makeDeviceCluster}
\alias{makeDeviceCluster}
\title{A Worker for Each Device}
\description{
  Starts a socket cluster of the parallel package on this machine. Each worker has gpula attached and
  one device set. Device arrays travel as copies, and open on the device of whoever receives them.
  For the future package, use \code{plan(cluster, workers = makeDeviceCluster())}.
}
\usage{makeDeviceCluster(devices = NULL, ...)}
\arguments{
  \item{devices}{Selectors, one for each worker. The default is every usable GPU, or else the current
    device. It takes a card once however many drivers list it, and beside GPUs with doubles it leaves
    out those without, with a warning.}
  \item{...}{Options for \code{\link[parallel]{makePSOCKcluster}}.}
}
\value{The cluster. End it with \code{parallel::stopCluster}.}
\examples{
if (any(listDevices()$available)) {
  cluster <- makeDeviceCluster(currentDevice()$id)
  print(parallel::clusterEvalQ(cluster, currentDevice()))
  parallel::stopCluster(cluster)
}
}
