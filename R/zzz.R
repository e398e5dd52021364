# gpula::crossprod must exist also where it is base R's primitive. This file is read last, because
# setMethod() would replace the binding by an internal generic that fails on plain matrices.
if (is.primitive(base::crossprod)) {
  crossprod <- base::crossprod
  tcrossprod <- base::tcrossprod
}
