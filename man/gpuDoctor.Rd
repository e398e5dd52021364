\name{gpuDoctor}
\alias{gpuDoctor}
\title{Find Out Why a GPU Is Missing}
\description{
  Walks from the hardware to a computed product, as this R process sees them. For each GPU that
  cannot be used it names the first broken step and its remedy. It needs no root and changes nothing.
}
\usage{gpuDoctor()}
\value{
  A list that prints as a checklist. \code{findings} and \code{unusable_gpus} are data frames of
  \code{step}, \code{status}, \code{cause}, \code{message} and \code{remedy};
  \code{working_devices} has the ids that computed, \code{ok} says whether any did, and
  \code{summary} is one line.
}
\examples{gpuDoctor()}
