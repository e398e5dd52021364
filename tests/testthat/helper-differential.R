# Runs an expression on plain values with base R and on device arrays with gpula, and compares.

has_double <- deviceHasDouble()

# A device without doubles says once that it holds them as floats.
invisible(suppressWarnings(gpuVector(0.5)))

# The type and the accuracy of reals on this device.
real_type <- if (has_double) "double" else "float"
real_tolerance <- if (has_double) 1e-10 else 1e-4

skip_without_double <- function() testthat::skip_if_not(has_double, "the device has no doubles")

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
base_functions <- c("graphics", "grDevices", "methods", "stats", "utils") |>
  lapply(\(package) mget(getNamespaceExports(package), asNamespace(package), inherits = TRUE)) |>
  Reduce(f = c, init = as.list(baseenv())) |>
  list2env(parent = baseenv())

# gpula's errors hold base R's message, or else the words that this table gives for it.
error_wordings <- c(
  "must be (a )?square" = "must be a square matrix",
  "must be compatible with 'a'" = "must be compatible with 'a'",
  "logical subscript too long" = "logical subscript too long",
  "exactly singular" = "exactly singular",
  "singular matrix 'a' in" = "singular matrix 'a' in",
  "type\\[1\\]=.* must be one of" = "'type' must be one of",
  "must be non-empty" = "is empty",
  "invalid 'nrow' value" = "invalid 'nrow' argument",
  "invalid comparison with complex" = "not defined for .complex",
  "invalid distance method" = "invalid 'method' argument",
  "no 'dimnames' attribute" = "subscript out of bounds: \"",
  "non-numeric argument|requires numeric" = "non-numeric argument",
  "number of rows of matrices must match" = "number of rows of matrices must match",
  "number of columns of matrices must match" = "number of columns of matrices must match",
  "mixed with negative subscripts" = "can't mix positive and negative subscripts"
)

has_same_cause <- function(actual, expected) {
  wanted <- conditionMessage(expected)
  wordings <- error_wordings[vapply(names(error_wordings), grepl, NA, wanted)]
  inherits(actual, "gpula_error") && (
    grepl(wanted, conditionMessage(actual), fixed = TRUE) ||
      any(vapply(wordings, grepl, NA, conditionMessage(actual)))
  )
}

# NULL if two outcomes agree, else how they differ.
disagreement <- function(actual, expected, tolerance, na_or_nan) {
  if (inherits(expected$value, "error")) {
    if (has_same_cause(actual$value, expected$value)) {
      return(NULL)
    }
    found <- if (inherits(actual$value, "error")) conditionMessage(actual$value) else "no error"
    return(paste0("base R says <", conditionMessage(expected$value), ">, and gpula <", found, ">"))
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
share_of <- function(cases, is_rare) {
  all_cases <- !is_rare || nzchar(Sys.getenv("GPULA_TEST_ALL"))
  if (all_cases) cases else sample(cases, ceiling(length(cases) / 4))
}

# The faults of `cases` on `inputs`, and how many of the cases gave a value in base R.
compare_cases <- function(cases, inputs, type, tolerance, na_or_nan) {
  on_device <- inputs
  upper <- names(inputs) == toupper(names(inputs))
  on_device[upper] <- lapply(inputs[upper], to_device, type)
  found <- list(faults = character(), values = 0)
  for (case in cases) {
    expected <- outcome(case, inputs, base_functions)
    fault <- disagreement(outcome(case, on_device, globalenv()), expected, tolerance, na_or_nan)
    if (length(fault)) found$faults[deparse1(case)] <- toString(fault)
    found$values <- found$values + !inherits(expected$value, "error")
  }
  found
}

expect_agreement <- function(faults, values) {
  if (values == 0) faults["nothing was compared"] <- "no case gave a value in base R"
  testthat::expect(length(faults) == 0L, paste(names(faults), faults, sep = ": ", collapse = "\n"))
}

# For inputs of one's own. Those with upper-case names go to the device.
expect_as_base_r_on <- function(inputs, cases, tolerance = real_tolerance, na_or_nan = FALSE) {
  found <- compare_cases(cases, inputs, real_type, tolerance, na_or_nan)
  expect_agreement(found$faults, found$values)
}

# `na_or_nan` is for operations that combine NA with NaN, where R leaves the result's kind open.
expect_as_base_r <- function(cases, types = unique(scenarios$type), na_or_nan = FALSE,
                             scenarios_run = scenarios[scenarios$type %in% types, ]) {
  faults <- character()
  values <- 0
  for (row in seq_len(nrow(scenarios_run))) {
    scenario <- scenarios_run[row, ]
    is_rare <- scenario$type != "double" && "double" %in% scenarios_run$type
    if (scenario$type == "double") scenario$type <- real_type
    set.seed(row)
    inputs <- do.call(sample_inputs, scenario)
    tolerance <- if (has_double && scenario$type == "float") 1e-5 else real_tolerance
    found <- compare_cases(share_of(cases, is_rare), inputs, scenario$type, tolerance, na_or_nan)
    faults[names(found$faults)] <- sprintf("%s | on %s", found$faults, toString(scenario))
    values <- values + found$values
  }
  expect_agreement(faults, values)
}

# One case for each function in `names`, put in place of `f` in each template.
for_each_function <- function(names, ...) {
  templates <- as.list(substitute(list(...)))[-1L]
  unlist(lapply(names, function(name) {
    lapply(templates, function(case) do.call(substitute, list(case, list(f = as.name(name)))))
  }))
}
