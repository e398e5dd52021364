# Principal components of the Fiji earthquakes. The plots go to pca.pdf.
library(gpula, warn.conflicts = FALSE)

fit <- prcomp(gpuMatrix(quakes), scale. = TRUE)
print(summary(fit))

pdf("pca.pdf", width = 10, height = 5)
par(mfrow = c(1, 2))
screeplot(fit, main = "Variance of each component")
plot(fit$x[, 1:2], col = ifelse(quakes$depth > 300, "navy", "orange"), main = "Deep and shallow")
invisible(dev.off())

stopifnot(all.equal(fit$sdev, prcomp(quakes, scale. = TRUE)$sdev, tolerance = 1e-5))
