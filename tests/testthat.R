library(testthat)
library(gpula)

test_check("gpula")
