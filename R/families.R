# The functions of a GLM's family, made to work on device arrays.

# `f` as if it were written in a script that had attached gpula. Packages' code otherwise reaches
# stats' pnorm() or base R's pmax(), which download.
with_masks <- function(f, like) {
  if (!is.function(f) || is.primitive(f)) {
    return(f)
  }
  masks <- new.env(parent = environment(f))
  for (name in intersect(all.names(body(f)), getNamespaceExports(topenv()))) {
    if (base::identical(get0(name, masks), get0(name, asNamespace("stats")))) {
      masks[[name]] <- get(name, topenv())
    }
  }
  # Links keep means this far from the ends of their range.
  masks$.Machine <- replace(.Machine, "double.eps", epsilon_of(like))
  as.function(c(formals(f), body(f)), masks)
}

# Those of binomial(), which are written in C. As there, the link is flat far out.
logit_functions <- function(like) {
  epsilon <- epsilon_of(like)
  limit <- if (is_single(like)) 15 else 30
  list(
    linkfun = function(mu) qlogis(mu),
    linkinv = function(eta) {
      mu <- where(eta > limit, 1 / (1 + epsilon), plogis(eta))
      where(eta < -limit, epsilon / (1 + epsilon), mu)
    },
    mu.eta = function(eta) where(abs(eta) > limit, epsilon, dlogis(eta)),
    dev.resids = function(y, mu, wt) {
      2 * wt * (elementwise("rel_entr", y, mu) + elementwise("rel_entr", 1 - y, 1 - mu))
    }
  )
}

# Unlike ifelse(), it does not wait to learn which branches are taken.
where <- function(test, yes, no) finish(elementwise("where", test, yes, no), test)

device_family <- function(family, like) {
  if (!is.list(family) || !is.function(family$variance) || !is.function(family$linkinv)) {
    abort("glm.fit: 'family' argument seems not to be a valid family object, such as binomial()")
  }
  adapted <- lapply(family, with_masks, like)
  compiled <- stats::binomial()
  own <- logit_functions(like)
  for (name in names(own)) {
    is_compiled <- base::identical(body(family[[name]]), body(compiled[[name]]))
    if (is_compiled) adapted[[name]] <- own[[name]]
  }
  for (name in setdiff(c("valideta", "validmu"), names(Filter(is.function, adapted)))) {
    adapted[[name]] <- function(...) TRUE
  }
  adapted
}
