# What the R binding costs: the times of a tiny operation and solve(), and memory over a long loop.
library(gpula, warn.conflicts = FALSE)
print(currentDevice())

microseconds <- function(step, times = 20000) {
  run <- function() system.time(for (i in seq_len(times)) step(), gcFirst = TRUE)[["elapsed"]]
  median(replicate(5, run())) / times * 1e6
}
x <- gpuRunif(16)
y <- gpuRunif(16)
stopifnot(all.equal((x + y)[], x[] + y[], tolerance = 1e-6))
cat(sprintf("x + y, deferred: %.1f us\n", microseconds(function() x + y)))
cat(sprintf("x + y, waited for: %.1f us\n", microseconds(function() synchronize(x + y), 4000)))
cat(sprintf("x <- x + y, in a chain: %.1f us\n", microseconds(function() x <<- x + y)))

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
