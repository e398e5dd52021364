# What the R binding costs: the time of a tiny operation, and memory over a long loop.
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

setMemoryLimit(400e6)
big <- gpuRunif(4e6)
seconds <- system.time(for (i in 1:2000) synchronize(big + i))[["elapsed"]]
cat(sprintf(
  "2,000 temporaries of 32 MB: %.1f s, peak %.0f MB\n", seconds, gpuStats()$bytes_peak / 1e6
))
