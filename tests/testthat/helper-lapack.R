# On a CPU device, base R's LAPACK would otherwise be compared with itself.
if (!nzchar(Sys.getenv("GPULA_HOST_LAPACK"))) Sys.setenv(GPULA_HOST_LAPACK = "0")
