# Bayesian probit regression by the Gibbs sampler of Albert and Chib (1993), with a ridge prior of
# unknown precision. The same function runs on either design matrix. The device draws the latent
# variables from its own stream, so the two chains agree in distribution, not in value.
library(gpula, warn.conflicts = FALSE)

gibbs <- function(x, y, sweeps = 600, burn_in = 100) {
  gram <- as.matrix(crossprod(x))
  side <- 2 * y - 1 + 0 * x[, 1]
  coefficients <- numeric(ncol(x))
  chain <- matrix(0, sweeps, ncol(x))
  for (sweep in seq_len(sweeps)) {
    # Normal about the linear predictor, and cut off at 0 on the side that y shows.
    margin <- side * drop(x %*% coefficients)
    latent <- side * (margin - qnorm(runif(nrow(x), 0, pnorm(margin))))
    precision <- rgamma(1, 1 + ncol(x) / 2, 1 + sum(coefficients^2) / 2)
    root <- chol(gram + diag(precision, ncol(x)))
    centre <- backsolve(root, as.vector(crossprod(x, latent)), transpose = TRUE)
    coefficients <- backsolve(root, centre + rnorm(ncol(x)))
    chain[sweep, ] <- coefficients
  }
  kept <- chain[-seq_len(burn_in), ]
  data.frame(mean = colMeans(kept), sd = apply(kept, 2, sd))
}

set.seed(1)
cases <- 10000
x <- cbind(1, matrix(rnorm(3 * cases), cases))
y <- rbinom(cases, 1, pnorm(x %*% c(0.2, 0.5, -0.3, 0)))

before <- gpuStats()$bytes_downloaded
posterior <- gibbs(gpuMatrix(x), y)
downloaded <- gpuStats()$bytes_downloaded - before

print(posterior)
cat("The whole chain downloaded", downloaded, "bytes; one sweep draws", 8 * cases, "bytes.\n")
reference <- gibbs(x, y)
stopifnot(
  abs(posterior$mean - reference$mean) < reference$sd / 2,
  abs(log(posterior$sd / reference$sd)) < 0.3,
  downloaded < 8 * cases
)
