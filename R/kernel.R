# What the core needs to run a kernel, with its parameters' names. It is built now, so that a
# mistake in it shows at once.
described_kernel <- function(source, name, options, device) {
  kernel <- list(source = paste(source, collapse = "\n"), name = name, options = options)
  utils::modifyList(kernel, .Call(C_build_kernel, kernel, device))
}

kernel_source <- function(file) {
  if (!utils::file_test("-f", checked_text(file, "file"))) {
    abort("there is no kernel file \"", file, "\"")
  }
  readLines(file, warn = FALSE)
}

gpuKernel <- function(source, file = NULL, name = "", options = "", device = NULL) {
  if (!is.null(file)) source <- kernel_source(file)
  if (!is.character(source)) abort("gpuKernel: 'source' must be text, not ", describe_value(source))
  kernel <- described_kernel(
    source, checked_text(name, "name"), checked_text(options, "options"), selector(device)
  )
  function(..., global = length(first_device(list(...))), local = NULL) {
    arguments <- list(...)
    if (!is.null(names(arguments))) {
      arguments <- arguments[argument_order(names(arguments), kernel)]
    }
    global <- checked_counts(global, "global", length(global))
    local <- if (is.null(local)) numeric() else checked_counts(local, "local", length(local))
    invisible(.Call(C_run_kernel, kernel, arguments, global, local, FALSE))
  }
}

# Named arguments go to the parameters of their names, and the others fill the gaps.
argument_order <- function(names, kernel) {
  places <- match(names, kernel$parameters)
  for (name in names[nzchar(names) & (is.na(places) | duplicated(places))]) {
    abort("kernel ", kernel$name, " takes ", toString(kernel$parameters), ", not (again) ", name)
  }
  places[is.na(places)] <- setdiff(seq_along(names), places)[seq_len(sum(is.na(places)))]
  base::order(places)
}
