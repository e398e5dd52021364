setGeneric("fft")
setGeneric("mvfft")
setGeneric("convolve")

# Along the first `axes` axes, with all the attributes of `z`.
fourier_transform <- function(z, axes, inverse) {
  values <- if (is_whole(z)) z + 0 else z
  found <- if (length(z)) {
    .Call(C_fourier_transform, values, axes, isTRUE(as.logical(plain(inverse)[1L])))
  } else {
    converted(values, if (is_single(values)) "fcomplex" else "dcomplex")
  }
  with_attributes(finish(found, z, labels_of(z)), extra_attributes(z))
}

setMethod("fft", "gpuArray", function(z, inverse = FALSE) {
  fourier_transform(z, rank_of(z), inverse)
})

setMethod("mvfft", "gpuArray", function(z, inverse = FALSE) {
  if (rank_of(z) != 2L) {
    abort(
      "mvfft: vector-valued (multivariate) series required, that is a matrix, not an array of ",
      describe_extent(extent_of(z)), ". Use fft()."
    )
  }
  fourier_transform(z, 1L, inverse)
})

set_binary_method("convolve", function(x, y, conj = TRUE, type = c("circular", "open", "filter")) {
  type <- checked_choice(type[1L], "type", c("circular", "open", "filter"))
  partner <- first_device(list(x, y))
  x <- on_device(x, partner, "convolve")
  y <- on_device(y, partner, "convolve")
  is_real <- is.numeric(x) && is.numeric(y)
  overhang <- length(y) - 1
  if (if (type == "circular") length(x) != length(y) else overhang < 0 || !length(x)) {
    abort(
      "length mismatch in convolution of ", length(x), " values with ", length(y),
      ". A circular one takes equal lengths, and the others any but 0."
    )
  }
  if (type != "circular") {
    zeros <- function(count) finish(filled(0L, count, partner), partner)
    y <- c(y, zeros(length(x) - 1))
    x <- c(zeros(overhang), x)
  }
  spectrum <- fft(y)
  sums <- fft(fft(x) * (if (checked_flag(conj, "conj")) Conj(spectrum) else spectrum), TRUE)
  sums <- (if (is_real) Re(sums) else sums) / length(x)
  if (type != "filter") {
    return(sums)
  }
  sums[seq.int(overhang + 1, length.out = max(0, length(x) - 2 * overhang)), drop = FALSE]
})
