# Lloyd's k-means in plain R, on the Fiji earthquakes. The same function runs on either matrix.
library(gpula, warn.conflicts = FALSE)

lloyd <- function(x, centres, most_steps = 100) {
  cluster <- NULL
  for (step in seq_len(most_steps)) {
    closeness <- sweep(tcrossprod(x, centres), 2, rowSums(centres^2) / 2)
    nearest <- max.col(closeness, "first")
    if (identical(nearest, cluster)) break
    cluster <- nearest
    centres <- rowsum(x, cluster) / c(rowsum(x[, 1] * 0 + 1, cluster))
  }
  list(centres = centres, steps = step)
}

quakes_scaled <- scale(quakes)
starts <- c(1, 200, 400, 600)
x <- gpuMatrix(unname(quakes_scaled))

before <- unlist(gpuStats())
fit <- lloyd(x, x[starts, ])
moved <- (unlist(gpuStats()) - before)[c("bytes_uploaded", "bytes_downloaded")]

print(fit$centres)
cat("In", fit$steps, "steps", sum(moved), "bytes moved; the data is", 8 * length(x), "bytes.\n")
reference <- kmeans(quakes_scaled, quakes_scaled[starts, ], 100, algorithm = "Lloyd")
stopifnot(
  all.equal(fit$centres[], reference$centers, tolerance = 1e-5, check.attributes = FALSE),
  sum(moved) < length(x)
)
