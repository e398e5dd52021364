# Runs an expression on plain values with base R and on device arrays with gpula, and compares.

sample_values <- function(count, type, missing) {
  values <- switch(type,
    logical = sample(c(TRUE, FALSE), count, TRUE),
    integer = sample(-6:6, count, TRUE),
    dcomplex = complex(count, rnorm(count), rnorm(count)),
    # Eighths are exact in float, and give ties.
    float = sample(-24:24, count, TRUE) / 8,
    double = c(rnorm(count, sd = 2), 0, 1, 1)[sample(count + 3, count)]
  )
  if (missing) {
    specials <- if (is.double(values)) c(NA, NaN, Inf, -Inf) else c(NA, NA)
    places <- sample(count, min(length(specials), count %/% 2))
    values[places] <- specials[seq_along(places)]
  }
  values
}

# Upper-case inputs go to the device and lower-case ones stay plain. X, Y and m are matrices of one
# shape. V, W and p are vectors as long as a column, and U and q are as long as a row.
sample_inputs <- function(type, rows, columns, missing = FALSE, named = FALSE) {
  labels <- function(prefix, count) if (named && count > 0) paste0(prefix, seq_len(count))
  a_matrix <- function() {
    names <- if (named) list(obs = labels("r", rows), var = labels("c", columns))
    matrix(sample_values(rows * columns, type, missing), rows, columns, dimnames = names)
  }
  a_vector <- function(prefix, count) {
    structure(sample_values(count, type, missing), names = labels(prefix, count))
  }
  list(
    X = a_matrix(), Y = unname(a_matrix()), m = a_matrix(), V = a_vector("r", rows),
    W = unname(a_vector("r", rows)), p = a_vector("r", rows), U = a_vector("c", columns),
    q = a_vector("c", columns), g = sample(3L, rows, TRUE), G = sample(3L, rows, TRUE),
    I = sample(rows, min(rows, 4L)), L = sample_values(rows, "logical", missing)
  )
}

scenarios <- local({
  usual <- data.frame(
    type = c("double", "double", "double", "double", "double", "integer", "float", "logical"),
    rows = c(7, 7, 1, 0, 257, 7, 6, 6), columns = c(5, 5, 1, 3, 33, 5, 4, 4),
    missing = c(FALSE, TRUE, FALSE, FALSE, TRUE, TRUE, TRUE, TRUE),
    named = c(TRUE, TRUE, TRUE, FALSE, FALSE, TRUE, FALSE, FALSE)
  )
  shapes <- data.frame(rows = c(0, 1, 1, 5, 2, 7, 257), columns = c(3, 1, 5, 1, 2, 5, 33))
  all <- merge(shapes, expand.grid(
    type = unique(usual$type), missing = c(FALSE, TRUE), named = c(FALSE, TRUE),
    stringsAsFactors = FALSE
  ))
  if (nzchar(Sys.getenv("GPULA_TEST_ALL"))) all else usual
})

to_device <- function(x, type) {
  type <- if (is.double(x) && type == "float") "float"
  if (is.matrix(x)) gpuMatrix(x, type = type) else gpuVector(x, type = type)
}

to_plain <- function(x) {
  if (is.list(x) && !is.data.frame(x)) x[] <- lapply(x, to_plain)
  if (is(x, "gpuArray")) x[] else x
}

outcome <- function(expression, inputs, enclosure) {
  warned <- FALSE
  value <- withCallingHandlers(
    tryCatch(to_plain(eval(expression, inputs, enclosure)), error = identity),
    warning = function(condition) {
      warned <<- TRUE
      invokeRestart("muffleWarning")
    }
  )
  list(value = value, warned = warned)
}

# Base R's functions, whether or not gpula is attached.
base_functions <- asNamespace("stats") |>
  (\(stats) c(as.list(baseenv()), mget(getNamespaceExports(stats), stats)))() |>
  c(head = utils::head, tail = utils::tail) |>
  list2env(parent = baseenv())

# NULL if two outcomes agree, else how they differ.
disagreement <- function(actual, expected, tolerance, na_or_nan) {
  if (inherits(expected$value, "error")) {
    if (inherits(actual$value, "gpula_error")) {
      return(NULL)
    }
    return(paste("base R fails, with no gpula_error here:", conditionMessage(expected$value)))
  }
  if (inherits(actual$value, "error")) {
    return(paste("fails:", conditionMessage(actual$value)))
  }
  kinds <- function(x) if (is.double(x) && !na_or_nan) as.vector(is.nan(x))
  equal <- all.equal(expected$value, actual$value, tolerance = tolerance, countEQ = FALSE)
  c(
    if (!isTRUE(equal)) equal[1L],
    if (typeof(actual$value) != typeof(expected$value)) paste("gives", typeof(actual$value)),
    if (!identical(kinds(actual$value), kinds(expected$value))) "mixes up NA and NaN",
    if (actual$warned != expected$warned) paste("warns:", actual$warned)
  )
}

# Each type needs kernels of its own, so a quick run gives the rarer types a share of the cases.
share_of <- function(cases, type) {
  all_cases <- type == "double" || nzchar(Sys.getenv("GPULA_TEST_ALL"))
  if (all_cases) cases else sample(cases, ceiling(length(cases) / 4))
}

# `na_or_nan` is for operations that combine NA with NaN, where R leaves the result's kind open.
expect_as_base_r <- function(cases, types = unique(scenarios$type), na_or_nan = FALSE,
                             scenarios_run = scenarios[scenarios$type %in% types, ]) {
  faults <- character()
  for (row in seq_len(nrow(scenarios_run))) {
    scenario <- scenarios_run[row, ]
    if (scenario$type != "float" && !deviceHasDouble()) next
    set.seed(row)
    inputs <- do.call(sample_inputs, scenario)
    on_device <- inputs
    upper <- names(inputs) == toupper(names(inputs))
    on_device[upper] <- lapply(inputs[upper], to_device, scenario$type)
    for (case in share_of(cases, scenario$type)) {
      fault <- disagreement(
        outcome(case, on_device, globalenv()), outcome(case, inputs, base_functions),
        if (scenario$type == "float") 1e-5 else 1e-10, na_or_nan
      )
      if (length(fault)) {
        faults[deparse1(case)] <- paste(toString(fault), "| on", toString(scenario))
      }
    }
  }
  testthat::expect(length(faults) == 0L, paste(names(faults), faults, sep = ": ", collapse = "\n"))
}

# One case for each function in `names`, put in place of `f` in each template.
for_each_function <- function(names, ...) {
  templates <- as.list(substitute(list(...)))[-1L]
  unlist(lapply(names, function(name) {
    lapply(templates, function(case) do.call(substitute, list(case, list(f = as.name(name)))))
  }))
}
