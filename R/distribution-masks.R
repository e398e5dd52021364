# R does not dispatch its distribution functions or most special functions, so they are masked.
# Scripts call them in tight loops on single numbers. Each mask is therefore written out, with the
# original's arguments, to cost a plain call only a few tests and one call more.

flag_arguments <- c("log", "lower.tail", "log.p", "expon.scaled")

# A call of `name` that passes its arguments on. Of the `optional` ones, whose very presence counts,
# it passes only those that were given.
forwarding_call <- function(name, arguments, optional) {
  if (length(optional) == 0L) {
    passed <- lapply(arguments, as.name)
    # Names cost time, and are needed only after a gap.
    is_in_place <- arguments == names(formals(original(name)))[seq_along(arguments)]
    names(passed) <- base::ifelse(is_in_place, "", arguments)
    return(as.call(c(as.name(name), passed)))
  }
  call(
    "if", call("missing", as.name(optional[1L])),
    forwarding_call(name, setdiff(arguments, optional[1L]), optional[-1L]),
    forwarding_call(name, arguments, optional[-1L])
  )
}

original <- function(name) get(name, asNamespace("stats"))

# `method` gets the name, a named list of the operands, and a list of the flags.
mask_of <- function(name, method) {
  arguments <- names(formals(original(name)))
  has_both_scales <- all(c("rate", "scale") %in% arguments)
  operands <- setdiff(arguments, c(flag_arguments, "ncp", if (has_both_scales) "rate"))
  symbols <- function(names) sapply(names, as.name, simplify = FALSE)
  listed <- function(names) as.call(c(quote(list), symbols(names)))
  # In order, since evaluating an argument may draw random numbers.
  tests <- lapply(symbols(operands), function(operand) call("is.object", operand))
  conditions <- c(
    Reduce(function(a, b) call("||", a, b), tests),
    bquote(!is.null(first_device(.(listed(operands))))),
    if ("ncp" %in% arguments) quote(missing(ncp)),
    if (has_both_scales) quote((missing(rate) || missing(scale)))
  )
  optional <- c(intersect("ncp", arguments), if (has_both_scales) c("rate", "scale"))
  body <- call(
    "if", Reduce(function(a, b) call("&&", a, b), conditions),
    call(method, name, listed(operands), listed(intersect(arguments, flag_arguments))),
    forwarding_call(name, arguments, optional)
  )
  # There the name means the original, which is looked up in the running R.
  enclosure <- new.env(parent = topenv())
  do.call(delayedAssign, list(name, call("original", name), topenv(), enclosure))
  as.function(c(formals(original(name)), body), enclosure)
}

local({
  laws <- c(
    "norm", "lnorm", "t", "chisq", "f", "gamma", "exp", "beta", "unif", "logis", "binom", "pois"
  )
  special <- c(
    "choose", "lchoose", "beta", "lbeta", "psigamma", paste0("bessel", c("I", "J", "K", "Y"))
  )
  for (name in c(paste0(rep(c("d", "p", "q"), each = length(laws)), laws), special)) {
    assign(name, mask_of(name, "special_function"), topenv())
  }
  for (name in paste0("r", laws)) assign(name, mask_of(name, "random_draws"), topenv())
})
