# The core looks for the program that probes drivers beside its own binary.
destination <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH))
dir.create(destination, recursive = TRUE, showWarnings = FALSE)
built <- c("*.so", "*.dll", "symbols.rds", "build/bin/gpula-probe*")
file.copy(Sys.glob(built), destination, TRUE)
file.copy(Sys.glob("build/licences"), R_PACKAGE_DIR, recursive = TRUE)
# Packages that link to gpula need the headers that the sources carried, which the system may lack.
include <- file.path(R_PACKAGE_DIR, "include")
dir.create(include, showWarnings = FALSE)
file.copy(Sys.glob("build/headers/*"), include, recursive = TRUE)
