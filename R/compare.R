all.equal.gpuArray <- function(target, current, ...) all.equal(plain(target), plain(current), ...)

set_binary_method("all.equal", all.equal.gpuArray)

same_values <- function(x, y) {
  both_missing <- is.na(x) & is.na(y) & is.nan(x) == is.nan(y)
  isTRUE(all(x == y | both_missing))
}

stored_alike <- function(x, y) {
  is_device(x) && is_device(y) && x@type == y@type && deviceOf(x)$id == deviceOf(y)$id
}

identical <- function(x, y, ...) {
  if (!is_device(x) && !is_device(y)) {
    return(base::identical(x, y, ...))
  }
  if (length(x) != length(y)) {
    return(FALSE)
  }
  if (...length() > 0L || !stored_alike(x, y)) {
    return(base::identical(plain(x), plain(y), ...))
  }
  described <- function(z) attributes(z)[sort(setdiff(names(attributes(z)), c("handle", "class")))]
  base::identical(described(x), described(y)) && same_values(x, y)
}
