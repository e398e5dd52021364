\name{gpuArray-class}
\docType{class}
\alias{lvclMatrixBlock-class}
\alias{dvclMatrixBlock-class}
\alias{dgpuVectorSlice-class}
\alias{lgpuVectorSlice-class}
\alias{cvclVectorSlice-class}
\alias{gpuRmatrix-class}
\alias{vclMatrix-class}
\alias{cgpuVectorSlice-class}
\alias{lgpuMatrix-class}
\alias{zvclVectorSlice-class}
\alias{gpuMatrix-class}
\alias{zvclMatrixBlock-class}
\alias{fgpuVectorSlice-class}
\alias{gpuVector-class}
\alias{zgpuMatrix-class}
\alias{gpuWindow-class}
\alias{cvclMatrixBlock-class}
\alias{cgpuMatrix-class}
\alias{dgpuMatrix-class}
\alias{fgpuMatrixBlock-class}
\alias{dvclVectorSlice-class}
\alias{fgpuMatrix-class}
\alias{lvclVectorSlice-class}
\alias{igpuMatrix-class}
\alias{vclVector-class}
\alias{ivclMatrix-class}
\alias{cgpuMatrixBlock-class}
\alias{lvclMatrix-class}
\alias{ivclMatrixBlock-class}
\alias{zvclVector-class}
\alias{gpuArray-class}
\alias{lgpuMatrixBlock-class}
\alias{dgpuMatrixBlock-class}
\alias{fvclVectorSlice-class}
\alias{dvclVector-class}
\alias{cvclVector-class}
\alias{zvclMatrix-class}
\alias{fvclVector-class}
\alias{fvclMatrixBlock-class}
\alias{zgpuVector-class}
\alias{ivclVector-class}
\alias{lvclVector-class}
\alias{zgpuVectorSlice-class}
\alias{cvclMatrix-class}
\alias{cgpuVector-class}
\alias{igpuMatrixBlock-class}
\alias{dvclMatrix-class}
\alias{ivclVectorSlice-class}
\alias{fvclMatrix-class}
\alias{dgpuVector-class}
\alias{fgpuVector-class}
\alias{igpuVector-class}
\alias{igpuVectorSlice-class}
\alias{lgpuVector-class}
\alias{zgpuMatrixBlock-class}
\title{Classes of Device Arrays}
\description{
  \code{gpuMatrix} and \code{gpuVector} extend \code{gpuArray}, which also holds results of more than
  two dimensions. The other classes are gpuR's names, and add no behaviour: the first letter gives the
  type, and a \code{\link{block}} or a slice also extends \code{gpuWindow}.

  An array is a logical, integer, double or complex vector with one of these classes, and has no slots.
  S3 methods for \code{matrix} and \code{numeric} apply to it.
}
\seealso{\code{\link{gpuMatrix}}, \link{gpuArray-methods}}
