# A Poisson regression of insurance claims on risk factors, with the time insured as an offset.
# The same function runs on either design matrix.
library(gpula, warn.conflicts = FALSE)

regress <- function(x, claims, years) {
  fit <- glm.fit(x, claims, offset = log(years), family = poisson())
  errors <- sqrt(diag(chol2inv(fit$R)))
  pearson <- (fit$y - fit$fitted.values) / sqrt(fit$fitted.values)
  gain <- fit$null.deviance - fit$deviance
  list(
    table = cbind(
      estimate = fit$coefficients, errors, p = 2 * pnorm(-abs(fit$coefficients / errors))
    ),
    aic = fit$aic, dispersion = sum(pearson^2) / fit$df.residual,
    log_p = pchisq(gain, fit$df.null - fit$df.residual, lower.tail = FALSE, log.p = TRUE),
    surprises = sum(ppois(fit$y - 1, fit$fitted.values, lower.tail = FALSE) < 1e-3)
  )
}

set.seed(1)
policies <- data.frame(
  age = rnorm(5e4), power = rnorm(5e4), region = gl(5, 1e4), years = runif(5e4, 0.5, 5)
)
x <- model.matrix(~ age + I(age^2) + power + region, policies)
claims <- rpois(nrow(x), policies$years * exp(x %*% c(-2, -0.2, 0.1, 0.3, 0, 0.1, 0.2, -0.1)))

before <- gpuStats()$bytes_downloaded
fit <- regress(gpuMatrix(x), claims, policies$years)
downloaded <- gpuStats()$bytes_downloaded - before

print(fit)
cat(downloaded, "bytes were downloaded; the design has", 8 * length(x), "bytes.\n")
tolerance <- if (deviceHasDouble()) 1e-8 else 1e-3
stopifnot(
  all.equal(fit, regress(x, claims, policies$years), tolerance = tolerance), downloaded < nrow(x)
)
