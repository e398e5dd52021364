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
\alias{complete.cases}
\alias{storage.mode<-}
\alias{col,ANY-method}
\alias{col,gpuMatrix-method}
\alias{lower.tri,ANY-method}
\alias{lower.tri,gpuMatrix-method}
\alias{row,ANY-method}
\alias{row,gpuMatrix-method}
\alias{upper.tri,ANY-method}
\alias{upper.tri,gpuMatrix-method}
\alias{apply,ANY-method}
\alias{apply,gpuArray-method}
\alias{array,ANY-method}
\alias{array,gpuArray-method}
\alias{dotchart,ANY-method}
\alias{dotchart,gpuArray-method}
\alias{embed,ANY-method}
\alias{embed,gpuArray-method}
\alias{hclust,ANY-method}
\alias{hclust,gpuArray-method}
\alias{I,ANY-method}
\alias{I,gpuArray-method}
\alias{is.vector,ANY-method}
\alias{is.vector,gpuArray-method}
\alias{matrix,ANY-method}
\alias{matrix,gpuArray-method}
\alias{rle,ANY-method}
\alias{rle,gpuArray-method}
\alias{toeplitz,ANY-method}
\alias{toeplitz,gpuArray-method}
\alias{ts,ANY-method}
\alias{ts,gpuArray-method}
\title{Base R's Functions on Device Arrays}
\description{
  A device array is a real R vector, so functions take it, alone or mixed with plain data, and give
  base R's values, shapes, names, NAs, warnings and errors. Those listed here work on the device. Any
  other gets the values by one download. Assignment has value semantics. Plain objects go to base R
  unchanged.
}
\section{Results that stay on the device}{
  All operators; the groups \code{Math}, \code{Math2} and \code{Complex}; \code{atan2};
  \code{is.na}, \code{is.nan}, \code{is.finite}, \code{is.infinite}; \code{[} and \code{[<-};
  \code{\%*\%}, \code{crossprod}, \code{tcrossprod}, \code{outer}, \code{kronecker}; \code{t},
  \code{aperm}, \code{dim<-}, \code{matrix}, \code{array}, \code{drop}, \code{diag}, \code{diag<-},
  \code{c}, \code{rep}, \code{rev}, \code{cbind}, \code{rbind}, \code{head}, \code{tail};
  \code{row}, \code{col}, \code{lower.tri}, \code{upper.tri}; \code{storage.mode<-} of whole numbers;
  \code{rowSums}, \code{colSums}, \code{rowMeans}, \code{colMeans}, \code{rowsum}, \code{sweep},
  \code{scale}, \code{max.col}, \code{apply}; \code{na.omit}, \code{na.exclude}, \code{na.fail},
  \code{complete.cases}; \code{diff}, \code{ifelse}, \code{pmin}, \code{pmax}, \code{which},
  \code{sort} and \code{order}; and \code{rank}, \code{unique}, \code{match} and the others in
  \link{gpuArray-ranking}. The pages under See Also list the solvers, distributions, models and
  Fourier transforms.
}
\section{Plain results, computed on the device}{
  A single element; the group \code{Summary}; \code{mean}, \code{median}, \code{quantile},
  \code{sd}, \code{var} of a vector, \code{summary}, \code{which.min}, \code{which.max},
  \code{anyNA}, \code{identical}; and the inner product of two vectors.
}
\section{apply}{
  \code{apply} works on all slices at once if \code{FUN} is one of \code{sum}, \code{prod},
  \code{mean}, \code{min}, \code{max}, \code{range}, \code{var}, \code{sd}, \code{median},
  \code{quantile}, \code{IQR}, \code{mad}, \code{any}, \code{all}, \code{anyNA}, \code{which.min},
  \code{which.max}, \code{cumsum}, \code{cumprod}, \code{cummin}, \code{cummax}, \code{sort},
  \code{order}, \code{rank}, \code{rev}, \code{diff}, and \code{cor} or \code{cov} with a vector.

  So it does for a function made of these, operators, the common mathematical functions,
  \code{is.na}, \code{ifelse}, \code{length}, \code{c}, numeric subscripts and assignments, including
  \code{x[mask] <- value}. Any other function, such as one with \code{if} or with results of unequal
  length, runs on the host and gives a plain result.
}
\section{Downloads}{
  \code{x[]}, \code{x[, ]} and the \code{as.} conversions fetch the array. \code{as.dist} and
  \code{hclust} fetch half of a matrix of distances. Names live on the host, so picking from an array
  that has them fetches the positions.

  Every function not listed above downloads its argument, as do \code{plain[x]},
  \code{plain[i] <- x}, \code{if (x)}, \code{for (i in x)}, \code{c(0, x)} and \code{max(0, x)}, which R
  does not dispatch. So does another package's code, unless it calls an operator or an S3 generic, or
  imports gpula. The result may have a device array's class, and is uploaded when it is next computed
  with.

  Joining an array with text, and \code{cbind} with a time series, give base R's plain result. So does
  element-wise work with a date, or with a time series, a table or another classed vector that is at
  least as long as the array. To stay on the device, wrap that operand too.

  \code{options(gpula.download = )} says what happens when a call downloads 1 MB or more unasked:
  \describe{
    \item{\code{"once"}}{the default: a message, for the first download of over 100 MB.}
    \item{\code{"warn"}}{a warning that names the call.}
    \item{\code{"error"}}{an error of class \code{gpula_download_error}, before anything moves.}
    \item{\code{"silent"}}{nothing.}
  }
  \code{options(gpula.download.bytes = )} moves that 1 MB, so that a trial on small data finds the
  same calls.
}
\section{Differences from base R}{
  \itemize{
    \item A matrix times a device \emph{vector} is a device vector, which also takes \code{v[, ]} and
      \code{v[i, 1]}. A one-dimensional array is a vector. \code{dist} gives the full matrix.
    \item \code{typeof} gives the type on the device. Floats stay floats when they meet plain doubles.
      On a device without doubles, \code{round} may settle a tie the other way.
    \item Base R accumulates in a wider type. Here, running products may overflow or underflow
      when a partial result leaves the range of their type.
    \item An array is an S4 object. A few functions refuse any vector that has a class, such as
      \code{stack}, \code{writeBin}, jsonlite's \code{toJSON} and Matrix's \code{Diagonal} and
      \code{sparseMatrix}: give them \code{x[]}. So do S4 slots of class \code{matrix} or
      \code{numeric}, since \code{is(x, "matrix")} is false; \code{is.matrix} and \code{inherits}
      agree with base R.
    \item Fetch an array before you, or a function such as survival's \code{Surv}, give it an S3
      class. Otherwise it stays an S4 object: its values are right, but the console ignores its
      \code{print} method, and R may warn when the class is changed.
    \item A data frame of numbers alone counts as a matrix, so \code{x - frame} and
      \code{cbind(x, frame)} are device matrices. \code{data.frame(x, frame)} gives a data frame.
    \item \code{c}, \code{pmin}, \code{pmax} and \code{[<-} refuse a factor or a date.
  }
}
\seealso{\link{gpuMatrix-solvers} for solvers, decompositions and covariances;
  \link{gpuDistributions}, \link{gpuModels}, \link{fft-methods}.}
\examples{
if (any(listDevices()$available)) {
  x <- gpuMatrix(mtcars)
  print(colMeans(x[x[, "cyl"] == 4, c("mpg", "hp")]))
  coef(lm(x[, "mpg"] ~ x[, "wt"]))
}
}
