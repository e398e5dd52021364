test_that("subsets are base R's", {
  expect_as_base_r(alist(
    X[], X[, ], X[1, ], X[, 1], X[1, 1], X[-1, ], X[2:3, 2:3], X[c(3, 1, 1), c(-1, -9)], X[0, ],
    X[1, , drop = FALSE], X[1, 1, drop = FALSE], X[c(TRUE, FALSE), ], X[c(1, NA), ], X[, NULL],
    X["r1", ], X[c("r2", "r1"), "c1"], X["none", ], X[999, ], X[c(-1, 1), ], X[rep(TRUE, 999), ],
    X[1, 1, 1], X[1.9, ], X[factor(c("b", "a")), ], X[3], X[c(5, 1)], X[-1], X[99999], X[m > 0],
    X[cbind(1:2, 2:1)], X[cbind(c(1, 0, NA, 1), c(1, NA, 0, 0))], X[cbind("r1", "c1")],
    X[cbind(NA, 1)], X[cbind(1, NA_real_)],
    X[cbind(1, 99)], X[cbind(-1, 1)], V[2], V[3:4], V[-(1:2)], V[c(0, 999, NA)], V[NA], V[TRUE],
    V[c("r2", "none")], V[list(1)], V[c(1, Inf)], V[[1]], X[[1, 1]], V[["r1"]], V[[999]],
    V[1, 1, 1], head(X, 2), tail(X, 2), head(V, -1), tail(V, 3), head(X, c(2, -1))
  ))
})

test_that("device indices select as plain ones do", {
  expect_as_base_r(alist(
    X[X > 0], V[V > 0], W[L], X[L], X[L, ], X[I, ], X[-I, 1], X[I - 1L, ], V[I], V[-I], V[I + 0.5],
    V[I * 100L], X[I * 1000L, ], V[I - 2L], X[order(W), ], X[cbind(I, 1L)], X[which(L), U > 0],
    X[cbind(seq_along(G), G)], V[ifelse(L, 1L, 2L)]
  ))
})

assigned <- function(...) {
  lapply(as.list(substitute(list(...)))[-1L], function(step) call("{", step, step[[2L]][[2L]]))
}

test_that("assignments are base R's", {
  expect_as_base_r(assigned(
    X[1, 1] <- 9L, X[, 1] <- V, X[1, ] <- q, X[-1, ] <- 0.5, X[] <- 1L, X[] <- Y, X[, ] <- p,
    X[c(2, 1, 2), ] <- 1:3, X[1:2, 1:2] <- 1:3, X[c(1, NA), ] <- 0L, X[c(1, NA), 1] <- 1:2,
    X["r1", "c1"] <- NA, X[999, 1] <- 0L, X[, 1] <- integer(), X[0, ] <- integer(), X[2] <- 7L,
    X[length(X) + 2] <- 1L, X[m > 0] <- 0L, X[cbind(1:2, 1:2)] <- 8:9, X[X > 0] <- 0L,
    X[is.na(X)] <- -1, X[!is.na(X)] <- seq_len(sum(!is.na(X))), X[L, ] <- 1L, X[I, 1] <- W[I],
    V[3:4] <- 0L, V[c(2, 5)] <- 0L, V[12] <- 1L, V[c("r1", "new")] <- 1:2, V[1:3] <- 1:2,
    V[-I] <- 0L, V[I * 2L] <- 1L, V[L] <- NA, V[rep(FALSE, 300)] <- 1L, V[[1]] <- 2L,
    diag(X) <- 1L, diag(X) <- 1:99, diag(X) <- -diag(Y)
  ))
})

test_that("assignment leaves copies and earlier results alone", {
  a <- gpuMatrix(1:4, 2)
  b <- a
  transposed <- t(a)
  doubled <- a * 2L
  b[1, 1] <- 99L
  a[2, ] <- 0L
  expect_identical(b[], matrix(c(99L, 2:4), 2))
  expect_identical(transposed[], t(matrix(1:4, 2)))
  expect_identical(doubled[], matrix(1:4, 2) * 2L)
})

test_that("subsets stay on the device and a single element does not", {
  x <- gpuMatrix(1:6, 2)
  expect_s4_class(x[1, ], "gpuVector")
  expect_s4_class(x[, -1], "gpuMatrix")
  expect_identical(x[2, 3], 6L)
  # Once Matrix has given `[` S4 methods, R itself evaluates the missing argument.
  row <- in_new_process((function(x, i, j) x[i, j])(gpuMatrix(1:6, 2), 2)[])
  expect_identical(row, c(2L, 4L, 6L))
})
