# Base R does not dispatch these. As implicit generics they are shared with packages such as Matrix,
# and plain objects still go to the original function.
for (name in c(
  "%o%", "all.equal", "atan2", "colMeans", "colSums", "diag", "diag<-", "drop", "outer",
  "rowMeans", "rowSums", "sd", "sweep", "typeof", "var", "which", "which.max", "which.min",
  "backsolve", "chol2inv", "cor", "cov", "dist", "eigen", "forwardsolve", "norm", "qr.coef",
  "qr.fitted", "qr.Q", "qr.qty", "qr.qy", "qr.R", "qr.resid", "qr.solve", "rcond", "solve", "svd"
)) {
  setGeneric(name)
}

# These two are primitives, and so already generic, from R 4.4 on.
for (name in c("crossprod", "tcrossprod")) {
  if (!is.primitive(get(name))) setGeneric(name)
}
rm(name)
if (is.primitive(base::crossprod)) {
  # gpula::crossprod must exist there too. Loading binds the name to an internal generic that fails
  # on plain matrices, so the primitive is put back afterwards.
  setLoadAction(function(namespace) {
    list2env(mget(c("crossprod", "tcrossprod"), baseenv()), namespace)
  })
}

# R CMD check takes this name for a method of max(), and so requires the dots.
setGeneric("max.col", function(m, ties.method = c("random", "first", "last"), ...) {
  standardGeneric("max.col")
}, useAsDefault = function(m, ties.method = c("random", "first", "last"), ...) {
  base::max.col(m, ties.method, ...)
})

# Sets a method for the calls in which either of the first two arguments is on a device.
set_binary_method <- function(generic, method, where = topenv(parent.frame())) {
  setMethod(generic, c("gpuArray", "gpuArray"), method, where)
  setMethod(generic, c("gpuArray", "ANY"), method, where)
  setMethod(generic, c("ANY", "gpuArray"), method, where)
}
