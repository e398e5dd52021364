# Henderson's mixed-model equations for crossed random effects of herds and sires, with the
# variances found by REML.

library(gpula, warn.conflicts = FALSE)

set.seed(1)
count <- 40000
records <- data.frame(
  age = rnorm(count), season = factor(sample(4, count, TRUE)),
  herd = factor(sample(2000, count, TRUE)), sire = factor(sample(300, count, TRUE))
)
sires <- rnorm(300)
y <- with(records, 10 + 0.5 * age + as.integer(season) + rnorm(2000, sd = 2)[herd] + sires[sire])
y <- y + rnorm(count, sd = 3)

design <- function(formula) gpuSparseMatrix(Matrix::sparse.model.matrix(formula, records))
w <- cbind(design(~ age + season), design(~ 0 + herd), design(~ 0 + sire))
levels <- c(nlevels(records$herd), nlevels(records$sire))
fixed <- ncol(w) - sum(levels)
squares <- crossprod(w)
right <- drop(crossprod(w, y))

# Each ratio is the residual variance over that of one effect.
equations <- function(ratios) {
  diag(squares) <- diag(squares) + rep(c(0, ratios), c(fixed, levels))
  squares
}

fit <- function(ratios) {
  factor <- Cholesky(equations(ratios))
  effects <- solve(factor, right)
  variance <- (sum(y^2) - sum(effects * right)) / (count - fixed)
  deviance <- (count - fixed) * log(variance) - sum(levels * log(ratios)) +
    determinant(factor, sqrt = FALSE)$modulus
  list(factor = factor, effects = effects, variance = variance, deviance = c(deviance))
}

deviance_at <- function(logs) fit(exp(logs))$deviance
ratios <- exp(optim(c(1, 1), deviance_at, method = "L-BFGS-B", lower = -5, upper = 5)$par)
best <- fit(ratios)
deviations <- sqrt(best$variance / c(herd = ratios[1], sire = ratios[2], residual = 1))
print(round(deviations, 2))
print(round(best$effects[seq_len(fixed)][], 2))

# The errors of all the sires' predictions take one solve, for 300 right-hand sides.
is_sire <- startsWith(colnames(w), "sire")
inverse <- solve(best$factor, gpuSparseDiagonal(ncol(w))[, is_sire])[is_sire, ]
cat("mean reliability of the sires:", round(1 - mean(diag(inverse)) * ratios[2], 3), "\n")

# Equations too large to factor are solved by iteration.
iterated <- gpuSolve(equations(ratios), right)
stopifnot(
  abs(deviations / c(2, 1, 3) - 1) < 0.15, cor(best$effects[is_sire][], sires) > 0.9,
  max(abs(iterated$x - best$effects)) < 1e-4
)
