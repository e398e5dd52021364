# The core calls abort(), warn(), collect_garbage(), enclosing_calls() and show_progress() by name.

abort <- function(..., kind = "value") {
  stop(errorCondition(paste0(...), class = c(paste0("gpula_", kind, "_error"), "gpula_error")))
}

warn <- function(...) {
  warning(warningCondition(paste0(...), class = "gpula_warning"))
}

collect_garbage <- function(full) {
  gc(verbose = FALSE, full = full)
}

enclosing_calls <- function() sys.calls()

# A task whose first report is its last is only announced.
show_progress <- local({
  bar <- NULL
  task_of_bar <- NULL
  function(task, fraction) {
    if (!interactive()) {
      return()
    }
    if (is.null(bar) || task != task_of_bar) {
      message(if (!is.null(bar)) "\n", task)
      if (fraction >= 1) {
        return()
      }
      task_of_bar <<- task
      bar <<- utils::txtProgressBar(style = 3, file = stderr())
    }
    utils::setTxtProgressBar(bar, fraction)
    if (fraction >= 1) {
      close(bar)
      bar <<- NULL
    }
  }
})

describe_value <- function(value) {
  if (is.object(value) || length(value) > 5L) {
    sprintf("an object of class \"%s\" and length %.0f", class(value)[1L], length(value))
  } else {
    deparse1(value)
  }
}

describe_extent <- function(extent) {
  paste(format(extent, scientific = FALSE, trim = TRUE), collapse = " x ")
}

checked_flag <- function(value, name) {
  flag <- if (is.atomic(value) && length(value) == 1L) as.logical(value) else NA
  if (is.na(flag)) abort("invalid '", name, "' argument: ", describe_value(value), " is not a flag")
  flag
}

checked_counts <- function(value, name, how_many = 1L, lowest = 0) {
  numbers <- is.numeric(value) && !is_packed(value) && length(value) == how_many
  if (!numbers || !all(is.finite(value) & value >= lowest)) {
    abort(
      "invalid '", name, "' argument: it takes ",
      if (how_many == 1L) "one number" else paste(how_many, "numbers"), " from ", lowest,
      " up, not ", describe_value(value)
    )
  }
  trunc(as.double(value))
}

checked_number <- function(value, name) {
  if (!is.numeric(value) || is_packed(value) || length(value) != 1L || is.na(value)) {
    abort("invalid '", name, "': it takes one number, not ", describe_value(value))
  }
  as.double(value)
}

# As in base R, the start of a choice is enough.
checked_choice <- function(value, name, choices) {
  place <- pmatch(checked_text(value, name), choices)
  if (is.na(place)) {
    abort("invalid '", name, "' argument: \"", value, "\" is not one of ", toString(choices))
  }
  choices[place]
}

checked_text <- function(value, name) {
  if (!is.character(value) || length(value) != 1L || is.na(value)) {
    abort("invalid '", name, "': it takes one string, not ", describe_value(value))
  }
  value
}
