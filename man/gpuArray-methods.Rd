\name{gpuArray-methods}
\alias{gpuArray-methods}
\alias{crossprod}
\alias{tcrossprod}
\alias{identical}
\alias{ifelse}
\alias{order}
\alias{pmin}
\alias{pmax}
\alias{\%*\%,ANY,gpuArray-method}
\alias{\%*\%,gpuArray,ANY-method}
\alias{\%*\%,gpuArray,gpuArray-method}
\alias{\%o\%,ANY,ANY-method}
\alias{\%o\%,ANY,gpuArray-method}
\alias{\%o\%,gpuArray,ANY-method}
\alias{\%o\%,gpuArray,gpuArray-method}
\alias{all.equal,ANY,ANY-method}
\alias{all.equal,ANY,gpuArray-method}
\alias{all.equal,gpuArray,ANY-method}
\alias{all.equal,gpuArray,gpuArray-method}
\alias{Arith,ANY,gpuArray-method}
\alias{Arith,gpuArray,ANY-method}
\alias{Arith,gpuArray,gpuArray-method}
\alias{Arith,gpuArray,missing-method}
\alias{atan2,ANY,ANY-method}
\alias{atan2,ANY,gpuArray-method}
\alias{atan2,gpuArray,ANY-method}
\alias{atan2,gpuArray,gpuArray-method}
\alias{colMeans,ANY-method}
\alias{colMeans,gpuArray-method}
\alias{colSums,ANY-method}
\alias{colSums,gpuArray-method}
\alias{Compare,ANY,gpuArray-method}
\alias{Compare,gpuArray,ANY-method}
\alias{Compare,gpuArray,gpuArray-method}
\alias{Complex,gpuArray-method}
\alias{crossprod,ANY,ANY-method}
\alias{crossprod,ANY,gpuArray-method}
\alias{crossprod,gpuArray,ANY-method}
\alias{crossprod,gpuArray,gpuArray-method}
\alias{diag,ANY-method}
\alias{diag,gpuArray-method}
\alias{diag<-,ANY-method}
\alias{diag<-,gpuArray-method}
\alias{drop,ANY-method}
\alias{drop,gpuArray-method}
\alias{kronecker,ANY,gpuArray-method}
\alias{kronecker,gpuArray,ANY-method}
\alias{kronecker,gpuArray,gpuArray-method}
\alias{log,gpuArray-method}
\alias{Logic,ANY,gpuArray-method}
\alias{Logic,gpuArray,ANY-method}
\alias{Logic,gpuArray,gpuArray-method}
\alias{Math,gpuArray-method}
\alias{Math2,gpuArray-method}
\alias{max.col,ANY-method}
\alias{max.col,gpuArray-method}
\alias{outer,ANY,ANY-method}
\alias{outer,ANY,gpuArray-method}
\alias{outer,gpuArray,ANY-method}
\alias{outer,gpuArray,gpuArray-method}
\alias{rowMeans,ANY-method}
\alias{rowMeans,gpuArray-method}
\alias{rowSums,ANY-method}
\alias{rowSums,gpuArray-method}
\alias{sd,ANY-method}
\alias{sd,gpuArray-method}
\alias{show,gpuArray-method}
\alias{Summary,gpuArray-method}
\alias{sweep,ANY,ANY,ANY-method}
\alias{sweep,ANY,ANY,gpuArray-method}
\alias{sweep,gpuArray,ANY,ANY-method}
\alias{sweep,gpuArray,ANY,gpuArray-method}
\alias{tcrossprod,ANY,ANY-method}
\alias{tcrossprod,ANY,gpuArray-method}
\alias{tcrossprod,gpuArray,ANY-method}
\alias{tcrossprod,gpuArray,gpuArray-method}
\alias{typeof,ANY-method}
\alias{typeof,gpuArray-method}
\alias{var,ANY,ANY-method}
\alias{var,ANY,gpuArray-method}
\alias{var,gpuArray,ANY-method}
\alias{var,gpuArray,gpuArray-method}
\alias{which,ANY-method}
\alias{which,gpuArray-method}
\alias{which.max,ANY-method}
\alias{which.max,gpuArray-method}
\alias{which.min,ANY-method}
\alias{which.min,gpuArray-method}
\alias{max.col}
\title{Base R's Functions on Device Arrays}
\description{
  These take device arrays, alone or mixed with plain data, and give base R's values, shapes, names,
  NAs, warnings and errors. Assignment has value semantics. Plain objects go to base R unchanged.
}
\section{Results that stay on the device}{
  All operators; the groups \code{Math}, \code{Math2} and \code{Complex}; \code{atan2};
  \code{is.na}, \code{is.nan}, \code{is.finite}, \code{is.infinite}; \code{[} and \code{[<-};
  \code{\%*\%}, \code{crossprod}, \code{tcrossprod}, \code{outer}, \code{kronecker}; \code{t},
  \code{aperm}, \code{dim<-}, \code{drop}, \code{diag}, \code{diag<-}, \code{c}, \code{rep},
  \code{rev}, \code{cbind}, \code{rbind}, \code{head}, \code{tail}; \code{rowSums}, \code{colSums},
  \code{rowMeans}, \code{colMeans}, \code{rowsum}, \code{sweep}, \code{scale}, \code{max.col};
  \code{diff}, \code{ifelse}, \code{pmin}, \code{pmax}, \code{which},
  \code{sort}, \code{order}, and \code{unique} of a vector.
}
\section{Plain results, computed on the device}{
  A single element; the group \code{Summary}; \code{mean}, \code{median}, \code{quantile},
  \code{sd}, \code{var} of a vector, \code{summary}, \code{which.min}, \code{which.max},
  \code{anyNA}, \code{identical}; and the inner product of two vectors.
}
\section{What fetches the array and runs on the host}{
  \code{x[]}, \code{x[, ]} and every \code{as.} conversion; \code{all.equal}, \code{isSymmetric},
  \code{format}, \code{table}, \code{apply}, \code{plot}, \code{image}, \code{hist}; \code{summary}
  of logical or complex values; \code{ifelse} with text branches; and functions of other packages
  that convert their argument. Names live on the host, so picking from an array that has them
  fetches the positions.
}
\section{Differences from base R}{
  \itemize{
    \item A matrix times a device \emph{vector} is a device vector. A one-dimensional array is a vector.
    \item \code{typeof} gives the type on the device. Floats stay floats when they meet plain doubles.
      On a device without doubles, \code{round} may settle a tie the other way.
    \item R does not dispatch on a subscript, an assigned value, a condition, or later arguments of
      \code{c}, \code{sum} and \code{max}. So in \code{plain[i]}, \code{plain[1, ] <- x},
      \code{if (x)}, \code{for (i in x)}, \code{c(0, x)} and \code{max(0, x)}, fetch with \code{[]}.
    \item Base R accumulates in a wider type. Here, running products may overflow or underflow
      when a partial result leaves the range of their type.
    \item Code in other packages calls base R's own \code{rowSums} and the like, which refuse a
      device array.
  }
}
\seealso{\link{gpuMatrix-solvers} for solvers, decompositions and covariances.}
\examples{
if (any(listDevices()$available)) {
  x <- gpuMatrix(mtcars)
  colMeans(x[x[, "cyl"] == 4, c("mpg", "hp")])
}
}
