all.equal.gpuArray <- function(target, current, ...) all.equal(plain(target), plain(current), ...)

set_binary_method("all.equal", all.equal.gpuArray)

same_values <- function(x, y) {
  both_missing <- is.na(x) & is.na(y) & is.nan(x) == is.nan(y)
  isTRUE(all(x == y | both_missing))
}

comparable_on_device <- function(x, y) {
  on_a_device <- function(z) is_device(z) && !is_stored(z)
  on_a_device(x) && on_a_device(y) && type_of(x) == type_of(y) && deviceOf(x)$id == deviceOf(y)$id
}

identical <- function(x, y, ...) {
  if (!is_device(x) && !is_device(y)) {
    return(base::identical(x, y, ...))
  }
  if (length(x) != length(y)) {
    return(FALSE)
  }
  if (...length() > 0L || !comparable_on_device(x, y)) {
    return(base::identical(plain(x), plain(y), ...))
  }
  described <- function(z) {
    extra <- extra_attributes(z)
    list(extent_of(z), labels_of(z), extra[sort(names(extra))])
  }
  base::identical(described(x), described(y)) && same_values(x, y)
}
