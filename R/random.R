# Without a seed, one is drawn from R's generator, so that set.seed() governs the device's too.
stream_seed <- function(seed) {
  if (is.null(seed)) {
    return(sum(floor(stats::runif(2L) * 2^26) * c(1, 2^26)))
  }
  checked_counts(seed, "seed")
}

checked_dim <- function(dim) checked_counts(dim, "dim", max(length(dim), 1L))

random_reals <- function(distribution, dim, type, device, seed) {
  type <- stated_type(type, 0)
  if (!is.null(type) && !type %in% c("float", "double")) {
    abort("random reals are of type float or double, not ", type, kind = "type")
  }
  draws <- .Call(
    C_random, distribution, stream_seed(seed), checked_dim(dim), type, selector(device)
  )
  finish(draws, family = "gpu")
}

gpuRunif <- function(dim, min = 0, max = 1, type = NULL, device = NULL, seed = NULL) {
  if (!isTRUE(all(min <= max))) abort("gpuRunif: 'min' must not be above 'max', nor either NA")
  draws <- random_reals("uniform", dim, type, device, seed)
  if (missing(min) && missing(max)) draws else draws * max + (1 - draws) * min
}

gpuRnorm <- function(dim, mean = 0, sd = 1, type = NULL, device = NULL, seed = NULL) {
  if (!isTRUE(all(sd >= 0))) abort("gpuRnorm: 'sd' must not be negative or NA")
  draws <- random_reals("normal", dim, type, device, seed)
  if (missing(mean) && missing(sd)) draws else draws * sd + mean
}

gpuRandInt <- function(dim, min, max, device = NULL, seed = NULL) {
  min <- checked_counts(min, "min", lowest = -.Machine$integer.max)
  max <- checked_counts(max, "max", lowest = min)
  draws <- .Call(C_random_integers, min, max, stream_seed(seed), checked_dim(dim), selector(device))
  finish(draws, family = "gpu")
}
