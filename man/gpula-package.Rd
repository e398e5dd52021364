\name{gpula-package}
\alias{gpula-package}
\alias{gpula}
\title{GPU Linear Algebra on Any OpenCL Device}
\description{
  Wrap data in \code{\link{gpuMatrix}} and leave the rest of the script alone: the
  \link[=gpuArray-methods]{usual functions} then run on the best device and give base R's answers.
  See \code{\link{setDevice}} to choose another device, and \code{\link{gpuDoctor}} if one is missing.
}
\section{Conditions}{
  Errors inherit \code{gpula_error}, and one of \code{gpula_value_error}, \code{gpula_type_error},
  \code{gpula_index_error}, \code{gpula_memory_error} and \code{gpula_device_error}. Warnings inherit
  \code{gpula_warning}.

  A warning that depends on values, such as \dQuote{NaNs produced} or integer overflow, does not make
  its operation wait. It comes once, by the time that you read a result which depends on it; Ctrl-C
  drops those still to come. Inside \code{suppressWarnings}, \code{tryCatch(warning =)} or
  \code{withCallingHandlers(warning =)}, and under \code{options(warn = 2)}, the operation runs at once
  and warns as in base R. A handler never sees the warning of an operation outside it. Errors always
  come at once.
}
\section{Parallel work}{
  OpenCL does not survive \code{fork}, so a device cannot be used in \code{parallel::mclapply} once
  its parent has used one. Use \code{\link{makeDeviceCluster}}. Device arrays travel to its workers, and
  through \code{saveRDS}, by value.
}
