# Tells the user of large downloads that the script did not ask for. The glue calls
# notice_download() by name.

asking_functions <- c(
  "[", "as", "as.array", "as.character", "as.complex",
  "as.data.frame", "as.dist", "as.double", "as.integer", "as.list", "as.logical", "as.matrix",
  "as.numeric", "as.table", "as.ts", "as.vector", "save", "save.image", "saveRDS", "serialize"
)

is_package_frame <- function(frame) {
  top <- topenv(frame, NULL)
  isNamespace(top) && base::identical(top, asNamespace(getNamespaceName(top)))
}

# The frames from `frame` out to the call that the user wrote.
frames_out_from <- function(frame) {
  if (frame == 0L || !is_package_frame(sys.frame(frame))) {
    return(frame)
  }
  frames <- sys.frames()
  parents <- sys.parents()
  chain <- frame
  while (parents[frame] %in% seq_len(frame - 1L) && is_package_frame(frames[[parents[frame]]])) {
    frame <- parents[frame]
    chain <- c(chain, frame)
  }
  chain
}

called_name <- function(call) {
  name <- call[[1L]]
  if (is.call(name) && length(name) == 3L) name <- name[[3L]]
  if (is.name(name)) sub("[.].?(gpu|vcl)[A-Za-z]+$", "", as.character(name)) else ""
}

is_asked_for <- function(chain) {
  names <- vapply(sys.calls()[chain], called_name, "")
  # As in lapply(x, as.matrix).
  passed_on <- c("lapply", "sapply", "vapply", "mapply", "Map", "do.call", "FUN", "f", "")
  isTRUE(rev(names[!names %in% passed_on])[1L] %in% asking_functions)
}

describe_cause <- function(frame) {
  if (frame == 0L) {
    return("a loop, a condition or a primitive function")
  }
  call <- sys.call(frame)
  if (nzchar(called_name(call))) call[[1L]] <- as.name(called_name(call))
  text <- deparse(call, nlines = 1L, control = NULL)
  if (is_package_frame(sys.frame(frame))) text else paste("a primitive function within", text)
}

notice_download <- local({
  has_spoken <- FALSE
  function(bytes) {
    policies <- c("once", "silent", "warn", "error")
    policy <- checked_choice(getOption("gpula.download", "once"), "gpula.download", policies)
    if (switch(policy, silent = TRUE, once = has_spoken || bytes <= 1e8, FALSE)) {
      return()
    }
    frame <- downloading_frame()
    chain <- frames_out_from(frame)
    if (is_asked_for(chain)) {
      return()
    }
    size <- format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
    cause <- describe_cause(chain[length(chain)])
    text <- sprintf("%s downloads %s from the device, to work on the host. ", cause, size)
    advice <- "If that is meant, fetch the array first with []."
    if (policy == "error") abort(text, advice, kind = "download")
    if (policy == "warn") {
      return(warn(text, advice))
    }
    has_spoken <<- TRUE
    message("gpula: ", text, "options(gpula.download = \"warn\") names every such call.")
  }
})

# The frame that was running when the glue called notice_download(), or 0 at the top level.
downloading_frame <- function() sys.parent() - 1L
