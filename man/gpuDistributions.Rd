\name{gpuDistributions}
\alias{gpuDistributions}
\alias{dnorm}
\alias{pnorm}
\alias{qnorm}
\alias{rnorm}
\alias{dlnorm}
\alias{plnorm}
\alias{qlnorm}
\alias{rlnorm}
\alias{dt}
\alias{pt}
\alias{qt}
\alias{rt}
\alias{dchisq}
\alias{pchisq}
\alias{qchisq}
\alias{rchisq}
\alias{df}
\alias{pf}
\alias{qf}
\alias{rf}
\alias{dgamma}
\alias{pgamma}
\alias{qgamma}
\alias{rgamma}
\alias{dexp}
\alias{pexp}
\alias{qexp}
\alias{rexp}
\alias{dbeta}
\alias{pbeta}
\alias{qbeta}
\alias{rbeta}
\alias{dunif}
\alias{punif}
\alias{qunif}
\alias{runif}
\alias{dlogis}
\alias{plogis}
\alias{qlogis}
\alias{rlogis}
\alias{dbinom}
\alias{pbinom}
\alias{qbinom}
\alias{rbinom}
\alias{dpois}
\alias{ppois}
\alias{qpois}
\alias{rpois}
\alias{choose}
\alias{lchoose}
\alias{beta}
\alias{lbeta}
\alias{psigamma}
\alias{besselI}
\alias{besselJ}
\alias{besselK}
\alias{besselY}
\title{Distributions and Special Functions on the Device}
\description{
  These mask the functions of \pkg{stats} and base R, and take the same arguments. If a value or a
  parameter is a device array, so is the result, and nothing is downloaded. Other calls go to the
  original.
}
\section{Functions}{
  \code{d}, \code{p}, \code{q} and \code{r} before each of \code{norm}, \code{lnorm}, \code{t},
  \code{chisq}, \code{f}, \code{gamma}, \code{exp}, \code{beta}, \code{unif}, \code{logis},
  \code{binom} and \code{pois}: see \link[stats]{Distributions}.

  \code{choose}, \code{lchoose}, \code{beta}, \code{lbeta}, \code{psigamma}, \code{besselI},
  \code{besselJ}, \code{besselK} and \code{besselY}. \code{gamma}, \code{lgamma}, \code{digamma},
  \code{trigamma}, \code{factorial} and \code{lfactorial} need no mask.

  With \code{ncp}, or when called as \code{stats::pnorm} or from a package that does not import
  gpula, they download their arguments. So do the other distributions.
}
\section{Accuracy}{
  Probabilities keep a small relative error in both tails, down to the smallest number of the type,
  and with \code{log.p = TRUE} beyond it. Floats are computed in float. \code{besselJ} and
  \code{besselY} have a small absolute error, and give NaN for an order above 20,000 unless the
  argument is far from it.
}
\section{Random numbers}{
  Up to 1,000 draws are made by R's generator from the fetched parameters, and are the numbers that
  \pkg{stats} gives for the seed. A single draw is a plain number.

  More are made on the device. They follow \code{\link{set.seed}} and have the same distribution, but
  are other numbers. For those of \pkg{stats}, call \code{stats::rnorm}.

  Draws whose parameters are all plain are plain. \code{\link{gpuRnorm}} makes them on a device.
}
\examples{
if (any(listDevices()$available)) {
  statistics <- gpuVector(c(1, 100, 1e4))
  pchisq(statistics, 1, lower.tail = FALSE, log.p = TRUE) / log(10)
}
}
