# Logistic regression by gradient descent in plain R, on a case-control study of infertility.
library(gpula, warn.conflicts = FALSE)

descend <- function(x, y, steps = 500, rate = 2) {
  coefficients <- colMeans(x) * 0
  for (step in seq_len(steps)) {
    fitted <- 1 / (1 + exp(-drop(x %*% coefficients)))
    coefficients <- coefficients + rate * drop(crossprod(x, y - fitted)) / nrow(x)
  }
  coefficients
}

design <- cbind(intercept = 1, scale(infert[c("age", "parity", "induced", "spontaneous")]))
x <- gpuMatrix(design)
y <- gpuVector(infert$case)

before <- unlist(gpuStats())
coefficients <- descend(x, y)
synchronize(coefficients)
moved <- (unlist(gpuStats()) - before)[c("bytes_uploaded", "bytes_downloaded")]

print(coefficients)
cat("While fitting,", sum(moved), "bytes moved between host and device.\n")
reference <- glm.fit(design, infert$case, family = binomial())$coefficients
stopifnot(all.equal(coefficients[], reference, tolerance = 1e-5), sum(moved) == 0)
