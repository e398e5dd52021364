# A genome-wide association scan with missing genotypes: filter the markers, impute their means,
# regress the covariates out, and test each. The same function runs on either matrix.
library(gpula, warn.conflicts = FALSE)

scan_markers <- function(genotypes, covariates, trait) {
  frequency <- colMeans(genotypes, na.rm = TRUE) / 2
  is_kept <- colMeans(is.na(genotypes)) < 0.1 & pmin(frequency, 1 - frequency) > 0.05
  centred <- sweep(genotypes[, is_kept], 2, 2 * frequency[is_kept])
  centred[is.na(centred)] <- 0

  design <- qr(covariates)
  dosages <- qr.resid(design, centred)
  residuals <- qr.resid(design, trait)
  freedom <- nrow(genotypes) - design$rank - 1
  squares <- colSums(dosages^2)
  effects <- drop(crossprod(dosages, residuals)) / squares
  errors <- sqrt((sum(residuals^2) / squares - effects^2) / freedom)
  # In logarithms, since the strongest signals underflow.
  log_p <- log(2) + pt(-abs(effects / errors), freedom, log.p = TRUE)
  chi_squared <- qchisq(log_p, 1, lower.tail = FALSE, log.p = TRUE)

  top <- head(order(log_p), 3)
  list(
    tested = sum(is_kept), inflation = median(chi_squared) / qchisq(0.5, 1),
    hits = data.frame(
      marker = as.vector(which(is_kept)[top]), effect = as.vector(effects[top]),
      log10_p = as.vector(log_p[top]) / log(10)
    )
  )
}

set.seed(1)
people <- 1000
markers <- 3000
frequencies <- runif(markers, 0.01, 0.5)
genotypes <- matrix(rbinom(people * markers, 2, rep(frequencies, each = people)), people)
covariates <- cbind(1, age = rnorm(people, 50, 10), sex = rbinom(people, 1, 0.5))
causal <- order(-colMeans(genotypes))[1:3]
trait <- rnorm(people, genotypes[, causal] %*% c(4, 0.8, -0.6) + covariates %*% c(0, 0.02, 0.5))
genotypes[runif(people * markers) < rep(rexp(markers, 40), each = people)] <- NA

before <- gpuStats()$bytes_downloaded
found <- scan_markers(gpuMatrix(genotypes), covariates, trait)
downloaded <- gpuStats()$bytes_downloaded - before

print(found)
cat(downloaded, "bytes were downloaded; the genotypes have", 4 * length(genotypes), "bytes.\n")
tolerance <- if (deviceHasDouble()) 1e-8 else 1e-3
stopifnot(
  all.equal(found, scan_markers(genotypes, covariates, trait), tolerance = tolerance),
  downloaded < markers
)
