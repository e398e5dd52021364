library(testthat)
library(gpula)

test_check("gpula", filter = Sys.getenv("GPULA_TESTS_LEFT_OUT", "^$"), invert = TRUE)
