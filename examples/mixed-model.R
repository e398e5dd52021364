# A genomic mixed model, y = X b + u + e with var(u) = K s2u, fitted by average-information REML.
# The same function runs on either matrix of genotypes.
library(gpula, warn.conflicts = FALSE)

reml <- function(genotypes, x, y, most_steps = 30) {
  standardised <- scale(genotypes)
  kinship <- tcrossprod(standardised) / ncol(genotypes)
  variances <- c(genetic = 1, residual = 1) * var(y) / 2
  for (step in seq_len(most_steps)) {
    v <- variances[["genetic"]] * kinship
    diag(v) <- diag(v) + variances[["residual"]]
    v_inverse <- chol2inv(chol(v))
    weighted <- v_inverse %*% x
    p <- v_inverse - weighted %*% solve(crossprod(x, weighted), t(weighted))
    py <- drop(p %*% y)
    directions <- cbind(drop(kinship %*% py), py, deparse.level = 0)
    score <- (as.vector(crossprod(directions, py)) - c(sum(p * kinship), sum(diag(p)))) / 2
    information <- as.matrix(crossprod(directions, p %*% directions)) / 2
    change <- solve(information, score)
    variances <- pmax(variances + change, 1e-6)
    if (max(abs(change)) < 1e-5) break
  }
  breeding_values <- variances[["genetic"]] * directions[, 1]
  list(
    variances = variances, errors = sqrt(diag(solve(information))),
    fixed = as.vector(solve(crossprod(x, weighted), crossprod(weighted, y))),
    best_animals = as.vector(head(order(breeding_values, decreasing = TRUE), 5))
  )
}

set.seed(1)
animals <- 400
markers <- 1000
frequencies <- runif(markers, 0.1, 0.9)
genotypes <- matrix(rbinom(animals * markers, 2, rep(frequencies, each = animals)), animals)
x <- cbind(1, sex = rbinom(animals, 1, 0.5))
y <- rnorm(animals, x %*% c(10, 1) + scale(genotypes) %*% rnorm(markers, sd = sqrt(1 / markers)))

before <- gpuStats()$bytes_downloaded
fit <- reml(gpuMatrix(genotypes), x, y)
downloaded <- gpuStats()$bytes_downloaded - before

str(fit)
cat(downloaded, "bytes were downloaded; the kinship matrix has", 8 * animals^2, "bytes.\n")
tolerance <- if (deviceHasDouble()) 1e-8 else 1e-3
stopifnot(all.equal(fit, reml(genotypes, x, y), tolerance = tolerance), downloaded < animals^2)
