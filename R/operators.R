core_operators <- c(
  "+" = "add", "-" = "subtract", "*" = "multiply", "/" = "divide", "^" = "r_pow",
  "%%" = "remainder", "%/%" = "r_floor_divide", "==" = "equal", "!=" = "not_equal", "<" = "less",
  "<=" = "less_equal", ">" = "greater", ">=" = "greater_equal", "&" = "logical_and",
  "|" = "logical_or", atan2 = "atan2", round = "r_round", signif = "r_signif"
)

vector_extent <- function(sizes) {
  if (min(sizes) == 0) {
    return(0)
  }
  if (max(sizes) %% min(sizes) != 0) {
    warn("longer object length is not a multiple of shorter object length")
  }
  max(sizes)
}

array_vector_extent <- function(array, vector, symbol) {
  sizes <- c(prod(array@extent), vector@extent)
  if (sizes[1L] == 1 && sizes[2L] != 1 && symbol %in% c("+", "-", "*", "/", "^", "%%", "%/%")) {
    if (sizes[2L] > 1) {
      warn("Recycling array of length 1 in array-vector arithmetic is deprecated. Use drop().")
    }
    return(sizes[2L])
  }
  size <- vector_extent(sizes)
  if (size > sizes[1L]) {
    abort(
      "`", symbol, "`: dims [product ", sizes[1L], "] do not match the length of object [", size,
      "]. The vector must not be longer than the matrix."
    )
  }
  if (size == sizes[1L]) array@extent else size
}

# The extent of a binary operation's result, by base R's rules of recycling.
common_extent <- function(e1, e2, symbol) {
  if (base::identical(e1@extent, e2@extent)) {
    e1@extent
  } else if (rank_of(e1) == 1L && rank_of(e2) == 1L) {
    vector_extent(c(e1@extent, e2@extent))
  } else if (rank_of(e2) == 1L) {
    array_vector_extent(e1, e2, symbol)
  } else if (rank_of(e1) == 1L) {
    array_vector_extent(e2, e1, symbol)
  } else {
    abort(
      "`", symbol, "`: non-conformable arrays: ", describe_extent(e1@extent), " and ",
      describe_extent(e2@extent), ". Their dimensions must be equal."
    )
  }
}

# Those of the first operand that has labels and the result's shape.
common_labels <- function(operands, extent) {
  for (x in operands) {
    if (length(x@labels) && base::identical(x@extent, extent)) {
      return(x@labels)
    }
  }
  list()
}

binary <- function(symbol, e1, e2) {
  name <- core_operators[[symbol]]
  # A loop of small steps spends its time here, so the commonest case skips the rest.
  if (isS4(e1) && isS4(e2) && base::identical(attr(e1, "extent"), attr(e2, "extent"))) {
    labels <- if (length(e1@labels)) e1@labels else e2@labels
    return(finish(.Call(C_elementwise, name, list(e1, e2)), e1, labels))
  }
  like <- if (is_device(e1)) e1 else e2
  e1 <- operand(e1, like, symbol)
  e2 <- operand(e2, like, symbol)
  if (!isS4(e1) || !isS4(e2)) {
    return(finish(elementwise(name, e1, e2), like, like@labels))
  }
  extent <- common_extent(e1, e2, symbol)
  result <- elementwise(name, broadcastable(e1, extent), broadcastable(e2, extent))
  finish(result, like, common_labels(list(e1, e2), extent))
}

unary <- function(name, x) finish(elementwise(name, x), x, x@labels)

for (group in c("Arith", "Compare", "Logic")) {
  set_binary_method(group, function(e1, e2) binary(.Generic, e1, e2))
}
rm(group)

setMethod("Arith", c("gpuArray", "missing"), function(e1, e2) {
  unary(switch(.Generic, "-" = "negative", "+" = "positive", abort("invalid unary operator")), e1)
})

set_binary_method("atan2", function(y, x) binary("atan2", y, x))

`!.gpuArray` <- function(x) unary("logical_not", x)

is.na.gpuArray <- function(x) unary("isnan", x)

is.nan.gpuArray <- function(x) unary("r_is_nan", x)

is.finite.gpuArray <- function(x) unary("isfinite", x)

is.infinite.gpuArray <- function(x) unary("isinf", x)

anyNA.gpuArray <- function(x, recursive = FALSE) {
  x@extent[1L] > 0 && fetched(reduced("any", elementwise("isnan", x)))
}
