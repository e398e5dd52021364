# Chooses a device and multiplies on it. Given a file name, it also writes the data there.
library(gpula, warn.conflicts = FALSE)

print(listPlatforms())
cat("\nUsing", currentDevice()$id, "-", currentDevice()$name, "\n")
cat(currentDeviceReason(), "\n\n")

compare <- function(work, multiply, x) {
  on_device <- gpuMatrix(x)
  synchronize(multiply(on_device)) # builds the kernel
  ours <- system.time(synchronize(product <- multiply(on_device)))[["elapsed"]]
  base <- system.time(expected <- multiply(x))[["elapsed"]]
  stopifnot(all.equal(product[], expected, tolerance = if (deviceHasDouble()) 1e-12 else 1e-5))
  cat(sprintf("%-30s gpula %4.0f ms, base R %5.0f ms, same answer\n", work, 1e3 * ours, 1e3 * base))
}

compare("crossprod(volcano), 87 x 61:", crossprod, volcano)
compare("a product of 2000 x 2000:", function(x) x %*% x, matrix(rnorm(2000^2), 2000))

for (file in commandArgs(trailingOnly = TRUE)) {
  write.table(volcano, file, sep = ",", row.names = FALSE, col.names = FALSE)
}
