# Memory over 100,000 mixed operations, and the cost of ten times the data.
library(gpula, warn.conflicts = FALSE)
print(currentDevice())

steps <- list(
  function(x) exp(-x * x) + 1,
  function(x) crossprod(x),
  function(x) sweep(x, 2, colMeans(x)),
  function(x) x[x > 0],
  function(x) sort(x[, 1]),
  function(x) cumsum(x),
  function(x) gpuMatrix(x[]),
  function(x) unserialize(serialize(x, NULL)),
  function(x) replace(x, 2, 0),
  function(x) gpuSparseMatrix(x) %*% x[1, ]
)

set.seed(1)
for (done in seq_len(1e5)) {
  turn <- (done - 1) %% length(steps) + 1
  if (turn == 1) x <- gpuMatrix(matrix(rnorm(8 * sample(20:200, 1)), ncol = 8))
  synchronize(steps[[turn]](x))
  if (done %% 2e4 == 0) {
    gc()
    with(gpuStats(), cat(sprintf(
      "%d operations: host %.1f MB, pool %.2f MB, %d programs\n", done,
      scan("/proc/self/statm", quiet = TRUE)[2] * 4096 / 1e6, (bytes_in_use + bytes_cached) / 1e6,
      kernels_compiled
    )))
  }
}

for (rows in c(1, 10) * if (currentDevice()$type == "gpu") 1e5 else 2e3) {
  x <- gpuRnorm(c(rows, 32))
  gc()
  releaseCachedMemory()
  all_steps <- function() system.time(for (step in steps) synchronize(step(x)))[["elapsed"]]
  seconds <- median(replicate(3, all_steps()))
  cat(sprintf("%.0f x 32: %.3f s, peak %.0f MB\n", rows, seconds, gpuStats()$bytes_peak / 1e6))
}
