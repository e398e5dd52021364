library(gpulaExample)

set.seed(1)
on_device <- function(x) gpula::gpuMatrix(x, type = "float")
is_near <- function(x, expected) isTRUE(all.equal(x[], expected, tolerance = 1e-5))

for (n in c(1, 37, 128)) {
  a <- matrix(rnorm(n * 256), n)
  b <- matrix(rnorm(n * 256), n)
  stopifnot(is_near(product(on_device(a) * 2, t(on_device(b))), (a * 2) %*% t(b)))
}

a <- matrix(1:6 + 0, 2, dimnames = list(c("u", "v"), NULL))
original <- on_device(a)
x <- gpula::gpuVector(1:2)
updated <- rank_one_update(original, x, gpula::gpuVector(3:5))
stopifnot(is_near(updated, a + 1:2 %o% 3:5), identical(original[], a))

stopifnot(
  inherits(tryCatch(product(original, a), error = identity), "gpula_type_error"),
  grepl("rank 2", tryCatch(product(original, x), error = conditionMessage))
)
