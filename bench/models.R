# R's models and distribution functions: one call on plain data and on device data, and what the
# masks cost a plain call. A CPU device gets fewer rows.
library(gpula, warn.conflicts = FALSE)
print(currentDevice())

# `work(x)` gives numbers that must agree. The device's first call is timed apart.
compare <- function(title, x, work) {
  device <- gpuMatrix(x)
  first <- system.time(found <- work(device)[])[["elapsed"]]
  warm <- median(replicate(5, system.time(work(device)[], gcFirst = FALSE)[["elapsed"]]))
  plain <- system.time(expected <- work(x))[["elapsed"]]
  stopifnot(all.equal(found, expected, tolerance = if (deviceHasDouble()) 1e-8 else 1e-3))
  cat(sprintf("%-40s %7.3f s (first %5.1f s), base R %6.2f s\n", title, warm, first, plain))
}

set.seed(1)
rows <- if (currentDevice()$type == "gpu") 5e5 else 5e3
x <- gpuRnorm(c(rows, 50))[]
y <- rbinom(rows, 1, plogis(x[, 1] - x[, 2]))
shape <- paste(format(rows, scientific = FALSE), "x 50")
compare(paste("lm.fit,", shape), x, function(x) lm.fit(x, y)$coefficients)
compare(paste("glm.fit, logistic,", shape), x, function(x) {
  glm.fit(x, y, family = binomial())$coefficients
})
compare(paste("kmeans, 20 centres, 10 passes,", shape), x, function(x) {
  suppressWarnings(kmeans(x, x[1:20, ], algorithm = "Lloyd"))$centers
})
compare(paste("pt(log.p = TRUE),", shape), x, function(x) sum(pt(x, 30, log.p = TRUE)))

nanoseconds <- function(f, times = 2e5) {
  loop <- compiler::cmpfun(function() for (i in seq_len(times)) f(0.3, 2))
  min(replicate(5, system.time(loop(), gcFirst = FALSE)[["elapsed"]])) / times * 1e9
}
for (name in c("pnorm", "dgamma", "choose")) {
  times <- vapply(c("gpula", "stats"), function(home) nanoseconds(get(name, asNamespace(home))), 0)
  cat(sprintf("%s of plain numbers: %.0f ns, unmasked %.0f ns\n", name, times[1L], times[2L]))
}
