# r-universe runs this before R CMD build, so that its source package carries the headers too.
quit(status = system2("cmake", c("-DFOLDER=third_party", "-P", "cmake/gather_headers.cmake")))
