\name{gpuBenchmark}
\alias{gpuBenchmark}
\title{Measure and Check a Device}
\description{
  Times each tier of matrix products, solves and transfers on a device, checks every result, and
  prints a table in Markdown to paste into a report.
}
\details{
  Each line doubles its matrices' side from 256 to at most 8192, while time and memory allow, and
  gives the best speed at the last size. The error is relative to the sum of the terms' magnitudes.
  The report names the device and its driver, and nothing is sent anywhere.
  \command{python -m gpula bench} prints the same report.
}
\usage{
gpuBenchmark(seconds = 60, device = NULL)
}
\arguments{
  \item{seconds}{about how long it may take. The smallest size always runs, and so do the builds of
    its kernels.}
  \item{device}{a \link[=setDevice]{selector}; by default the current device.}
}
\value{
  Invisibly, a list of the \code{report}, as one string, and whether every check \code{passed}.
}
\seealso{\code{\link{gpuTune}}, \code{\link{gpuDoctor}}}
\examples{
\dontrun{
gpuBenchmark()
}
}
