# CRAN lets a package keep files only in R_user_dir(), and in tempdir() while it is being checked.
cache_directory <- function() {
  if (nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) {
    return(file.path(tempdir(), "gpula"))
  }
  # It warns when the home folder does not exist, and a cache that cannot be written is no fault.
  path.expand(suppressWarnings(tools::R_user_dir("gpula", "cache")))
}

.onLoad <- function(libname, pkgname) {
  .Call(C_set_folders, cache_directory(), tempdir())
}
