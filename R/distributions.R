# Distribution functions, special functions and draws, as rows of the core's operation table.

# The rows that bear another name, since SciPy's function differs.
renamed_rows <- c("beta", "psigamma", "besselI", "besselJ", "besselK", "besselY")

# Operands that base R warns of unless they are whole, and the rows that do so.
whole_operands <- list(
  dbinom = c(x = "r_count"), dpois = c(x = "r_count"),
  choose = c(k = "r_rounded"), lchoose = c(k = "r_rounded")
)

checked_whole <- function(x, row, like) {
  is_sure <- if (is_device(x)) is_whole(x) else is.na(x) || x == round(x)
  if (is_sure) x else elementwise(row, on_device(x, like, row))
}

# As in base R, operands are recycled silently, and the first of the longest gives its attributes.
special_function <- function(name, values, flags) {
  if (lends_its_class(values[[base::which.max(vapply(values, length, 0))]], values)) {
    return(do.call(original(name), c(lapply(values, plain), flags)))
  }
  like <- first_device(values)
  values <- lapply(values, operand, like, name)
  sizes <- vapply(values, length, 0)
  if (min(sizes) == 0) {
    # Which attributes an empty result keeps depends on the function and on R's version.
    shortened <- lapply(values, function(x) if (length(x)) 1 else plain(x))
    return(returned_to(do.call(original(name), shortened), like))
  }
  model <- values[[base::which.max(sizes)]]
  if (!is_device(model)) model <- filled(0, 1, like)
  values <- lapply(values, broadcastable, extent_of(model))
  check <- whole_operands[[name]]
  if (!is.null(check)) values[[names(check)]] <- checked_whole(values[[names(check)]], check, like)
  for (flag in names(flags)) values[[flag]] <- checked_flag(flags[[flag]][1L], flag)
  result <- .Call(C_elementwise, if (name %in% renamed_rows) paste0("r_", name) else name, values)
  with_attributes(finish(result, like, labels_of(model)), extra_attributes(model))
}

# So few are quickest on the host, and then set.seed() gives base R's very numbers.
most_host_draws <- 1000

random_draws <- function(name, values, flags) {
  like <- first_device(values)
  count <- if (length(values$n) == 1L) checked_counts(plain(values$n), "n") else length(values$n)
  parameters <- values[-1L]
  if (count <= most_host_draws) {
    leading <- function(x) as.vector(if (length(x) > count) x[seq_len(count)] else x)
    draws <- do.call(original(name), c(count, lapply(parameters, leading)))
    return(if (count == 1) draws else finish(on_device(draws, like, name), like))
  }
  parameters <- lapply(parameters, function(x) broadcastable(operand(x, like, name), count))
  is_count <- name %in% c("rbinom", "rpois")
  type <- if (is_single(like) && !is_count) "float"
  draws <- .Call(C_sample, name, parameters, stream_seed(NULL), count, type, like)
  finish(if (is_count) as_counts(draws, parameters[[1L]]) else draws, like)
}

# Integers if all fit. A plain size or mean can show that without a wait for the draws.
as_counts <- function(draws, size) {
  is_small <- !is_device(size) && isTRUE(size <= 2e9)
  fits <- is_small || fetched(reduced("max", draws, NULL, TRUE)) <= .Machine$integer.max
  if (fits) converted(draws, "integer") else draws
}
