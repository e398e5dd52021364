# What the R binding costs: the times of small steps and solve(), and memory over a long loop.
library(gpula, warn.conflicts = FALSE)
print(currentDevice())

# The median over five loops of `step`, with the wait for the device at the end of each.
microseconds <- function(step, times = 4000) {
  loop <- bquote(function() {
    for (i in seq_len(.(times))) .(step)
    synchronize(x)
  })
  loop <- compiler::cmpfun(eval(loop, globalenv()))
  loop()
  median(replicate(5, system.time(loop(), gcFirst = FALSE)[["elapsed"]])) / times * 1e6
}
x <- gpuRunif(16)
y <- gpuRunif(16)
a <- gpuRunif(c(16, 16)) / 16
stopifnot(all.equal((x + y)[], x[] + y[], tolerance = 1e-6))
for (step in alist(
  x + y, sqrt(x), x <- x + y, x <- x * 0.5, synchronize(x + y), a %*% y, a[, 3], x[3] <- 1, x[3],
  sum(x), sum(sqrt(log(x + 1) + sin(x)))
)) {
  cat(sprintf("%-32s %6.1f us\n", deparse(step), microseconds(step)))
}

x <- gpuRunif(1e7)
cat(sprintf("x[3] <- 1 of 1e7: %.1f us\n", microseconds(quote(x[3] <- 1))))

# The lasso by coordinate descent.
descend <- function(x, y, sweeps) {
  beta <- numeric(ncol(x))
  r <- y
  for (sweep in seq_len(sweeps)) {
    for (j in seq_along(beta)) {
      rho <- sum(x[, j] * r) / nrow(x) + beta[j]
      updated <- sign(rho) * max(abs(rho) - 0.001, 0)
      r <- r - x[, j] * (updated - beta[j])
      beta[j] <- updated
    }
  }
  beta
}
for (n in c(1e3, 1e4, 1e5)) {
  host <- list(matrix(rnorm(n * 100), n), rnorm(n))
  device <- list(gpuMatrix(host[[1L]]), gpuVector(host[[2L]]))
  run <- function(data, sweeps) descend(data[[1L]], data[[2L]], sweeps)
  stopifnot(all.equal(run(host, 1), run(device, 1), tolerance = 1e-4))
  seconds <- vapply(list(host, device), function(data) system.time(run(data, 5))[["elapsed"]], 0)
  cat(sprintf(
    "coordinate descent, n = %.0f: %.0f us a step, base R %.0f us\n", n, seconds[2L] * 2e3,
    seconds[1L] * 2e3
  ))
}

# The best of several calls, as bench/sweep.py times Python's.
for (n in c(16, 64, 300, 1000, if (currentDevice()$type == "gpu") 4096)) {
  host <- matrix(rnorm(n * n), n)
  a <- gpuMatrix(host, type = "double")
  b <- gpuMatrix(host[, 1, drop = FALSE], type = "double")
  stopifnot(all.equal(c(solve(a, b)[]), as.numeric(seq_len(n) == 1)))
  seconds <- min(replicate(25, {
    start <- as.numeric(Sys.time())
    synchronize(solve(a, b))
    as.numeric(Sys.time()) - start
  }))
  cat(sprintf("solve, n = %d: %.3f ms\n", n, seconds * 1e3))
}
rm(a, b)
invisible(gc())

setMemoryLimit(400e6)
big <- gpuRunif(4e6)
seconds <- system.time(for (i in 1:2000) synchronize(big + i))[["elapsed"]]
cat(sprintf(
  "2,000 temporaries of 32 MB: %.1f s, peak %.0f MB\n", seconds, gpuStats()$bytes_peak / 1e6
))
