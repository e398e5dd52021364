# Common calls, as users write them. Upper-case names are device arrays in one run, and plain in the
# other. A call may end in the part of a result that is worth comparing.

census_inputs <- function() {
  set.seed(17)
  x <- matrix(round(rnorm(120), 2), 30, dimnames = list(paste0("r", 1:30), letters[1:4]))
  y <- round(drop(unname(x) %*% c(1, 0.5, 0, -1)) + rnorm(30), 2)
  group <- factor(rep(c("p", "q", "r"), 10))
  list(
    X = x, S = crossprod(x), M = replace(x, c(35, 3, 64), NA), V = y, W = unname(x[, 1]),
    P = round(runif(30, 0.02, 0.98), 2), N = replace(y, c(2, 9), NA), K = rpois(30, 3),
    B = as.double(y + rnorm(30) > 0), L = y > 0, U = c(1.5, 2.5, 3, 0.5),
    C = matrix(rpois(12, 9), 3), x = x, g = group, map = data.frame(id = 1:30, g = group)
  )
}

census <- list()

# These download no array, such as S, of 128 bytes or more.
census$device <- alist(
  X + 1, -X, V * W, X / V, V^2, V > 0, L & W > 0, !L, xor(L, W > 0), abs(X), exp(X), sqrt(P),
  log(P), round(X, 1), cumsum(V), cummax(V), diff(V), rev(V), t(X), X %*% S, crossprod(X),
  tcrossprod(X), outer(U, U), kronecker(S, S), diag(S), diag(U), dim(X), nrow(X), NCOL(V),
  length(V), dimnames(X), rownames(X), seq_along(V), is.matrix(X), is.numeric(V), is.vector(V),
  is.vector(X), is.atomic(V), is.double(V), is.integer(K), is.logical(L), inherits(X, "matrix"),
  mode(V), storage.mode(K), unname(X), setNames(U, letters[1:4]), X[2:4, ], X[, "b"], X[-1, 2:3],
  X[L, ], V[L], V[K + 1L], X[2, 3], V[[2]], head(X), tail(V, 3), replace(V, 2, 0), append(V, 0, 2),
  c(V, W), cbind(1, X), rbind(X, 0), rep(U, 2), rep(U, each = 2), rep_len(U, 7), matrix(V, 5),
  matrix(V, ncol = 3, byrow = TRUE), array(V, c(5, 3, 2)), aperm(array(V, c(5, 3, 2))),
  drop(X[, 1, drop = FALSE]), sum(V), prod(U), range(V), mean(N, na.rm = TRUE), median(V),
  quantile(V), var(V), sd(V), summary(V), summary(X), any(L), all(L), anyNA(N), is.na(M), which(L),
  which.max(V), colSums(X), rowMeans(X), scale(X), sweep(X, 2, U), rowsum(X, g), ifelse(L, V, 0),
  pmax(V, 0), sort(V), order(V), apply(X, 2, sd), apply(X, 1, max), apply(X, 2, cumsum),
  apply(M, 2, median, na.rm = TRUE), na.omit(N), na.omit(M), na.exclude(M), na.fail(X),
  complete.cases(M), complete.cases(N, x), weighted.mean(V, P), cov(X), cor(X), cor(V, W), solve(S),
  solve(S, U), chol(S), det(S), norm(X, "F"), eigen(S)$values, svd(X)$d, qr.coef(qr(X), V),
  backsolve(chol(S), U), identical(V, V + 0)
)

census$base <- alist(
  sprintf("%.2f", U), sprintf("%d", K), paste(U), paste0("k", K), toString(U), format(U), nchar(K),
  formatC(U, format = "f"), prettyNum(K), capture.output(cat(U)), as.character(K), as.integer(V),
  capture.output(write.csv(S)), capture.output(write.table(C)), capture.output(write(U, "")),
  letters[K + 1L], map[L, ], x[L, ], rownames(X)[order(V)], `[<-`(x, , 1, V),
  `[<-`(x, 1, 1, t(V) %*% V), if (t(V) %*% V > 0) 1, isTRUE(t(V) %*% V > 0), t(V) %*% V > 0 && TRUE,
  stopifnot(P > 0), max(0, V), c(0, U), sum(1, V), Reduce(`+`, U, accumulate = TRUE),
  Filter(function(u) u > 1, U), Map(`+`, U, 1),
  local({
    total <- 0
    for (i in which(L)) total <- total + i
    total
  }),
  sapply(1:2, function(j) X[, j]), sapply(U, sqrt), vapply(1:2, function(j) S[, j], numeric(4)),
  replicate(2, U * 2), unlist(lapply(1:2, function(j) S[, j])), mapply(max, V, W), lapply(U, sqrt),
  do.call(cbind, list(V, W)), simplify2array(list(S, S)), V %in% V[1:2], match(3L, K), unique(K),
  unique(rbind(C, C)), duplicated(K), duplicated(rbind(C, C)), anyDuplicated(K), rank(V), rle(K),
  union(K, 20L), intersect(K, 1:3), setdiff(K, 1:3), is.element(K, 2), table(K), table(g, L),
  tabulate(K), cut(V, 3), findInterval(V, -1:1), factor(K), as.factor(K), interaction(L, g),
  split(V, g), split(map, L), unsplit(split(V, g), g), tapply(V, g, mean), c(by(V, g, sum)),
  prop.table(C, 1), margin.table(C, 2), addmargins(C), asplit(C, 2), subset(X, L), subset(V, L),
  apply(X, 1, function(row) row[row > 0][1]), lower.tri(S, TRUE), S[upper.tri(S)],
  row(C), `[<-`(M, is.na(M), colMeans(M, TRUE)[col(M)[is.na(M)]]), `storage.mode<-`(V, "integer"),
  isSymmetric(S), data.frame(V, W), as.data.frame(X), transform(map, v = V)$v,
  merge(data.frame(id = K), map), expand.grid(a = U, b = 1:2)$a, data.matrix(data.frame(V)),
  seq(U[4], U[1], 0.5), rep(1:4, K[1:4]), seq_len(K[1]), sample(V), sample(30, 5, prob = P),
  jitter(U), pretty(V), zapsmall(S), is.unsorted(V), besselJ(P, 1), choose(K, 2), factorial(K),
  beta(P, 2), bitwAnd(K, 1L), complex(real = U, imaginary = 1), polyroot(U),
  as.Date(K, origin = "2020-01-01"), `length<-`(U, 6), `is.na<-`(U, 2), unclass(I(U)),
  `storage.mode<-`(K, "double"), `mode<-`(U, "integer"), all.equal(V, V + 1e-10), kappa(S),
  rev(sort(K)), combn(U, 2), stack(list(a = U, b = U)), object.size(V) > 0, base::rowSums(X),
  base::crossprod(X), base::ifelse(L, V, 0), base::pmin(V, 0), base::order(V), base::outer(U, U),
  base::diag(S), base::which(L), base::sweep(X, 2, U), base::eigen(S)$values, base::svd(X)$d,
  base::drop(t(V) %*% V)
)

census$frames <- alist(
  c(U, "a"), c(U, list(1)), cbind(U, letters[1:4]), rbind(K, as.character(g)), cbind(V, map),
  cbind(map, p = P)$p, cbind(X, map), K == factor(K), as.Date("2020-01-01") + K, data.frame(X, g),
  cbind(V * 2, map), cbind(unname(X), map), sweep(table(g, L), 1, U[1:3], "/"),
  cbind(V, g), rbind(V, as.Date("2020-01-01")), table(g) / U[1:3],
  outer(U, letters[1:2], paste), outer(U, U, function(a, b) ifelse(a > b, "more", "less")),
  scale(x) - X, eval(parse(text = deparse(list(X, K, scale(x) - X)))),
  capture.output(data.frame(V, g)), summary(data.frame(V, g)), with(data.frame(V, W), cor(V, W)),
  rbind(data.frame(U), data.frame(U))$U, na.omit(data.frame(N, g))$N, map[order(V), ],
  subset(data.frame(V, g), V > 0)$g, colMeans(data.frame(V, W)), as.matrix(data.frame(V, W)),
  local({
    map$v <- V
    map$w <- X %*% U
    list(
      coef(lm(v ~ w + g, map)), capture.output(head(map)), map[map$v > 0, "id"], as.matrix(map),
      aggregate(v ~ g, map, sum), sapply(split(map, g), function(part) mean(part$v)),
      merge(map, map, "id")$v.x, rbind(map, map)$v, capture.output(write.csv(map)), duplicated(map)
    )
  })
)

census$stats <- alist(
  pnorm(V), dnorm(V, log = TRUE), qnorm(P), plogis(V), qlogis(P), pt(V, 5), pchisq(V^2, 1),
  pf(P, 2, 3), dbinom(K, 10, P), dpois(K, 2), pexp(P), dweibull(P, 2), punif(P),
  length(rnorm(30, V)), length(rbinom(30, 1, P)), length(rgamma(30, P)), dim(rWishart(1, 5, S)),
  rmultinom(1, 5, U), binomial()$linkinv(V), p.adjust(P, "BH"), coef(lm(V ~ X)),
  coef(lm(V ~ W + I(W^2) + g)), coef(summary(lm(N ~ W, weights = P))),
  residuals(lm(V ~ poly(W, 2))), anova(lm(V ~ W * g))$F,
  predict(lm(V ~ W), data.frame(W = U), interval = "confidence"), confint(lm(V ~ W)),
  AIC(lm(V ~ W)), hatvalues(lm(V ~ W)), cooks.distance(lm(V ~ W)), coef(glm(B ~ W, binomial)),
  coef(summary(glm(K ~ W + offset(log(P)), poisson))), coef(lm.fit(X, V)), coef(lm.wfit(X, V, P)),
  coef(glm.fit(X, B, family = binomial())), lsfit(X, V)$coefficients, model.matrix(~ W + g),
  TukeyHSD(aov(V ~ g))$g, coef(nls(V ~ a + b * W, start = list(a = 0, b = 1))),
  fitted(loess(V ~ W)), lowess(W, V), smooth.spline(W, V)$df, approx(W, V, n = 5, ties = mean),
  spline(U, n = 5), t.test(V, W)$p.value, t.test(V ~ L)$statistic,
  wilcox.test(V, W, exact = FALSE)$p.value, cor.test(V, W)$estimate, shapiro.test(V)$p.value,
  var.test(V, W)$p.value, chisq.test(C)$p.value, fisher.test(C[1:2, 1:2])$p.value,
  kruskal.test(V, g)$p.value, ks.test(U, "pnorm")$p.value, bartlett.test(V, g)$p.value, IQR(V),
  mad(V), fivenum(V), ecdf(V)(0), density(V)$y, ave(V, g), aggregate(V, list(g), mean),
  aggregate(V ~ g, FUN = mean), c(xtabs(K ~ g)), stats::cor(X), stats::var(V), stats::sd(V),
  cor(X, method = "kendall"), cov2cor(S), cov.wt(X)$cov, toeplitz(U),
  mahalanobis(X, colMeans(X), cov(X)), qr.resid(qr(x), V), hclust(dist(X))[c(1:5, 7)],
  cutree(hclust(dist(X), "average"), 3), c(as.dist(S)), abs(cmdscale(dist(X))), c(stats::dist(X)),
  kmeans(X, x[1:2, ])$cluster, prcomp(X)$sdev, princomp(X)$sdev, cancor(X[, 1:2], X[, 3:4])$cor,
  ts(V), ts(V)[1:2], ts(X, frequency = 4), embed(U, 2), c(acf(V, plot = FALSE)$acf), ar(V)$ar,
  ts(V, start = 2000, frequency = 4) - W, pmax(ts(V), W), ifelse(ts(L), V, 0), dnorm(ts(V), W),
  cbind(W, lag(ts(V))), diffinv(U), kernapply(V, kernel("daniell", 1)),
  filter(V, c(0.5, 0.5)), coef(arima(V, c(1, 0, 0))), runmed(V, 3), fft(U), convolve(U, U),
  medpolish(C, trace.iter = FALSE)$row, optimize(function(m) sum((V - m)^2), c(-9, 9))$minimum,
  round(optim(U, function(b) sum((V - X %*% b)^2), method = "BFGS")$value, 3),
  round(optim(c(0, 0, 0, 0), function(b) sum((V - X %*% b)^2), function(b) {
    -2 * crossprod(X, V - X %*% b)
  }, method = "BFGS")$par, 3),
  uniroot(function(m) mean(V - m), c(-9, 9))$root, integrate(function(z) z * U[1], 0, 1)$value
)

census$graphics <- alist(
  plot(V), plot(W, V), plot(V ~ W), plot(X), plot(density(V)), hist(V)$counts, boxplot(V)$stats,
  boxplot(X)$stats, boxplot(V ~ g)$stats, barplot(U), barplot(C), pie(U), pairs(X), matplot(X),
  image(S), contour(S), persp(S), heatmap(X)$rowInd, qqnorm(V), dotchart(U), stripchart(V),
  capture.output(stem(V)), mosaicplot(C), biplot(prcomp(X)), plot(hclust(dist(X))), chull(W, V),
  list(plot(0), lines(W, V), points(W, V), text(W, V, K), abline(h = U), segments(W, V, V, W)),
  list(plot(0), polygon(W, V), rug(P), axis(1, U), legend(0, 0, U)$text), gray(P), extendrange(V)
)

census$MASS <- alist(
  MASS::ginv(S), MASS::mvrnorm(2, U, S)^2 > -1, MASS::lda(X, g)$svd, MASS::qda(X, g)$ldet,
  coef(MASS::rlm(X, V)), MASS::kde2d(W, V, n = 4)$z, MASS::fitdistr(V, "normal")$estimate,
  MASS::huber(V), MASS::cov.trob(X)$center, dim(MASS::Null(X)), MASS::lm.ridge(V ~ X)$coef,
  MASS::truehist(V), MASS::corresp(C)$cor, as.character(MASS::fractions(U))
)

census$tibble <- alist(
  tibble::tibble(map)[L, ], tibble::tibble(map)[K + 1L, ], tibble::tibble(map)[K * 0L + 1L, ],
  tibble::add_row(tibble::tibble(U), U = 1)$U, `[<-`(tibble::tibble(U), 2, "U", value = 0)$U,
  vctrs::vec_c(K, V, NA)
)

census$Matrix <- alist(
  Matrix::Matrix(S), Matrix::Matrix(C, sparse = TRUE), Matrix::Matrix(V, 5),
  Matrix::Diagonal(x = U), Matrix::sparseMatrix(1:4, 4:1, x = U),
  Matrix::sparseMatrix(K + 1L, 1:30, x = 1), Matrix::bdiag(S, S), methods::as(X, "CsparseMatrix"),
  methods::as(S, "Matrix"), Matrix::forceSymmetric(S), Matrix::triu(S), Matrix::nearPD(S)$mat,
  c(Matrix::rankMatrix(X)), Matrix::nnzero(C), Matrix::symmpart(S),
  as.matrix(Matrix::Diagonal(4, 2) %*% S), as.matrix(S + Matrix::Diagonal(4)), Matrix::colSums(X),
  as.matrix(Matrix::solve(Matrix::Diagonal(4, 2), S)),
  as.matrix(Matrix::crossprod(Matrix::Matrix(x), X)), Matrix::Matrix(x)[K + 1L, ],
  Matrix::Matrix(x)[L, ], Matrix::KhatriRao(S, S)
)
