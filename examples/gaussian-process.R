# Gaussian-process regression of the carbon dioxide at Mauna Loa. The plot goes to co2.pdf.
library(gpula, warn.conflicts = FALSE)

# A slow trend, and a yearly cycle whose shape drifts.
kernel <- function(s, t) {
  gap <- outer(s, t, "-")
  2500 * exp(-(gap / 50)^2 / 2) + 6 * exp(-(gap / 90)^2 / 2 - 2 * sin(pi * gap)^2 / 1.7)
}

# The same function runs on plain vectors and on the device.
predict_at <- function(new, seen, values, noise = 0.25) {
  covariance <- kernel(seen, seen)
  diag(covariance) <- diag(covariance) + noise
  root <- chol(covariance)
  weights <- backsolve(root, kernel(seen, new), transpose = TRUE)
  whitened <- backsolve(root, values - mean(values), transpose = TRUE)
  list(
    mean = as.vector(mean(values) + crossprod(weights, whitened)),
    sd = as.vector(sqrt(kernel(0, 0)[1] + noise - colSums(weights^2)))
  )
}

years <- as.vector(time(co2))
ahead <- seq(1990, 2010, by = 1 / 24)
forecast <- predict_at(gpuVector(ahead), gpuVector(years), gpuVector(as.vector(co2)))

pdf("co2.pdf", width = 9, height = 5)
band <- c(forecast$mean - 2 * forecast$sd, rev(forecast$mean + 2 * forecast$sd))
plot(range(ahead), range(band), type = "n", xlab = "year", ylab = "ppm")
polygon(c(ahead, rev(ahead)), band, col = "lightblue", border = NA)
lines(ahead, forecast$mean, col = "navy")
points(co2, pch = 20, cex = 0.5)
invisible(dev.off())

stopifnot(all.equal(forecast, predict_at(ahead, years, as.vector(co2)), tolerance = 1e-5))
