# Times whole programs on plain and on device data: Rscript bench/programs/programs.R [SIZE ...].
# Each is the same function on both, and their results are compared.
suppressPackageStartupMessages(library(gpula))

random_matrix <- function(n, p) matrix(rnorm(n * p), n, p)

regression_data <- function(n, p) {
  x <- random_matrix(n, p)
  list(x, drop(x %*% rnorm(p)) / sqrt(p) + rnorm(n))
}

genotypes <- function(n, markers) {
  g <- matrix(as.double(rbinom(n * markers, 2, 0.3)), n, markers)
  list(g, rowSums(g[, 1:20]) + rnorm(n))
}

logistic_regression <- function(x, score) {
  y <- score > 0
  beta <- numeric(ncol(x))
  for (step in 1:8) {
    p <- 1 / (1 + exp(-drop(x %*% beta)))
    beta <- beta + drop(solve(crossprod(x, x * (p * (1 - p))), crossprod(x, y - p)))
  }
  beta
}

lasso <- function(x, y) {
  rate <- 1 / (sqrt(nrow(x)) + sqrt(ncol(x)))^2
  beta <- numeric(ncol(x))
  for (step in 1:50) {
    moved <- beta - rate * drop(crossprod(x, x %*% beta - y))
    beta <- sign(moved) * pmax(abs(moved) - 0.01, 0)
  }
  beta
}

coordinate_descent <- function(x, y) {
  beta <- numeric(ncol(x))
  squares <- as.vector(colSums(x^2))
  for (j in rep(seq_along(beta), 3)) {
    column <- x[, j]
    fitted <- beta[j] + sum(column * y) / squares[j]
    updated <- sign(fitted) * max(abs(fitted) - 0.01, 0)
    y <- y - column * (updated - beta[j])
    beta[j] <- updated
  }
  beta
}

principal_components <- function(x, y) {
  z <- scale(x + y)
  parts <- eigen(crossprod(z) / (nrow(z) - 1), symmetric = TRUE)
  abs(z %*% parts$vectors[, 1])
}

genomic_prediction <- function(g, y) {
  p <- colMeans(g) / 2
  z <- sweep(sweep(g, 2, 2 * p), 2, sqrt(2 * p * (1 - p)), "/")
  k <- tcrossprod(z) / ncol(g)
  penalised <- k
  diag(penalised) <- diag(k) + 1
  k %*% solve(penalised, y - mean(y))
}

association_scan <- function(g, y) {
  g <- sweep(g, 2, colMeans(g))
  y <- y - mean(y)
  squares <- colSums(g^2)
  beta <- drop(crossprod(g, y)) / squares
  t <- beta / sqrt((sum(y^2) - beta^2 * squares) / (length(y) - 2) / squares)
  -pt(-abs(t), length(y) - 2, log.p = TRUE)
}

tall <- list(small = c(2000, 20), middling = c(5e4, 60), large = c(2e5, 200))
wide <- list(small = c(200, 1000), middling = c(1000, 4000), large = c(3000, 10000))
programs <- list(
  list("logistic regression", logistic_regression, regression_data, tall),
  list("lasso", lasso, regression_data, tall),
  list("coordinate descent", coordinate_descent, regression_data, tall),
  list("principal components", principal_components, regression_data, tall),
  list("genomic prediction", genomic_prediction, genotypes, wide),
  list("association scan", association_scan, genotypes, wide)
)

timed <- function(run, data) {
  start <- Sys.time()
  value <- as.vector(do.call(run, data))
  list(value = value, seconds = as.double(Sys.time() - start, units = "secs"))
}

# The first call, and the best of as many more as take half a second: three, unless they are long.
measured <- function(run, data) {
  first <- timed(run, data)
  times <- first$seconds
  while (length(times) < 25 && sum(times[-1]) < if (length(times) < 4) 2 else 0.5) {
    times <- c(times, timed(run, data)$seconds)
  }
  c(first, best = min(times))
}

sizes <- if (length(commandArgs(TRUE))) commandArgs(TRUE) else names(tall)
cat("| program | size | gpula, ms | base R, ms | ratio | first call, s |\n")
cat("|---|---|---|---|---|---|\n")
invisible(gpuVector(1))
for (size in sizes) {
  made <- list()
  for (program in programs) {
    extent <- program[[4]][[size]]
    key <- toString(extent)
    set.seed(1)
    if (is.null(made[[key]])) made[[key]] <- program[[3]](extent[1], extent[2])
    data <- made[[key]]
    ours <- measured(program[[2]], list(gpuMatrix(data[[1]]), gpuVector(data[[2]])))
    base <- measured(program[[2]], data)
    stopifnot(isTRUE(all.equal(ours$value, base$value)))
    cat(sprintf(
      "| %s | %s | %.3g | %.3g | %.3g | %.2f |\n", program[[1]], size, 1e3 * ours$best,
      1e3 * base$best, base$best / ours$best, ours$seconds
    ))
  }
}
