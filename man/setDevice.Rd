\name{setDevice}
\alias{setDevice}
\alias{setPlatform}
\alias{withDevice}
\alias{currentDevice}
\alias{currentDeviceReason}
\alias{currentPlatform}
\alias{deviceOf}
\alias{toDevice}
\title{Choose a Device}
\description{
  New arrays go to the current device. That is the one that was set, else the one that the variable
  \env{GPULA_DEVICE} selects, else the best: a GPU, a CPU, a simulator. Among GPUs, one with doubles
  comes first, and then a discrete one.
  An array stays on its device until \code{toDevice} copies it.
}
\usage{
setDevice(x)
setPlatform(x)
withDevice(x, code)
currentDevice()
currentDeviceReason()
currentPlatform()
deviceOf(x)
toDevice(x, device)
}
\arguments{
  \item{x}{a selector, or for \code{setPlatform} also a number. For \code{deviceOf} and
    \code{toDevice}, a device array.}
  \item{code}{evaluated with the device as the current one.}
  \item{device}{a selector.}
}
\details{
  A selector is an id such as \code{"nvidia:gpu:0"}, some of its fields (\code{"gpu"},
  \code{"intel:gpu"}) or a piece of a name (\code{"H100"}), in any letter case. The best match is
  taken, and no match is an error. A device array, or a device as these functions return it, also
  serves.
}
\value{
  \code{currentDevice} and \code{deviceOf} give a list with \code{id}, \code{name}, \code{type},
  \code{platform}, \code{has_double}, \code{has_slow_double}, \code{max_argument_bytes} and
  \code{profile} (the family of GPUs that \env{GPULA_PROFILE} makes it imitate, or \code{""}).
  The list compares equal to its id. \code{currentPlatform}
  gives a list with \code{name} and \code{platform_index}. The setters give the same, invisibly.
}
\examples{
if (any(listDevices()$available)) {
  print(currentDevice())
  currentDeviceReason()
}
}
