product <- function(a, b) .Call("product", a, b, PACKAGE = "gpulaExample")

rank_one_update <- function(a, x, y) .Call("rank_one_update", a, x, y, PACKAGE = "gpulaExample")
