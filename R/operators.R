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
  sizes <- c(prod(extent_of(array)), extent_of(vector))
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
  if (size == sizes[1L]) extent_of(array) else size
}

# The extent of a binary operation's result, by base R's rules of recycling.
common_extent <- function(e1, e2, symbol) {
  if (base::identical(extent_of(e1), extent_of(e2))) {
    extent_of(e1)
  } else if (rank_of(e1) == 1L && rank_of(e2) == 1L) {
    vector_extent(c(extent_of(e1), extent_of(e2)))
  } else if (rank_of(e2) == 1L) {
    array_vector_extent(e1, e2, symbol)
  } else if (rank_of(e1) == 1L) {
    array_vector_extent(e2, e1, symbol)
  } else {
    abort(
      "`", symbol, "`: non-conformable arrays: ", describe_extent(extent_of(e1)), " and ",
      describe_extent(extent_of(e2)), ". Their dimensions must be equal."
    )
  }
}

# Those of the first operand that has labels and the result's shape.
common_labels <- function(operands, extent) {
  for (x in operands) {
    if (length(labels_of(x)) && base::identical(extent_of(x), extent)) {
      return(labels_of(x))
    }
  }
  list()
}

binary <- function(symbol, e1, e2) {
  result <- .Call(C_quick_binary, core_operators[[symbol]], e1, e2)
  if (is.null(result)) general_binary(symbol, e1, e2) else result
}

# Whether the result of `symbol` with `x` is more than numbers, or needs more than its numbers.
is_host_operand <- function(x, partner, symbol) {
  inherits(x, c("Date", "POSIXt", "difftime")) || lends_its_class(x, list(partner)) ||
    (is.character(x) || is.factor(x)) && symbol %in% getGroupMembers("Compare")
}

lent_attributes <- function(x, like) {
  if (is_device(x) || !is.object(x) && length(x) == length(like)) extra_attributes(x)
}

general_binary <- function(symbol, e1, e2) {
  if (is_host_operand(e1, e2, symbol) || is_host_operand(e2, e1, symbol)) {
    return(match.fun(symbol)(plain(e1), plain(e2)))
  }
  name <- core_operators[[symbol]]
  like <- if (is_device(e1) && !(is_device(e2) && is_host_data(e1))) e1 else e2
  extra <- c(lent_attributes(e2, like), lent_attributes(e1, like))
  e1 <- operand(e1, like, symbol)
  e2 <- operand(e2, like, symbol)
  if (!is_device(e1) || !is_device(e2)) {
    return(with_attributes(finish(elementwise(name, e1, e2), like, labels_of(like)), extra))
  }
  extent <- common_extent(e1, e2, symbol)
  result <- elementwise(name, broadcastable(e1, extent), broadcastable(e2, extent))
  with_attributes(finish(result, like, common_labels(list(e1, e2), extent)), extra)
}

unary <- function(name, x) .Call(C_unary, name, x)

for (group in c("Arith", "Compare", "Logic")) {
  # This is binary(), with one call less.
  set_binary_method(group, function(e1, e2) {
    result <- .Call(C_quick_binary, core_operators[[.Generic]], e1, e2)
    if (is.null(result)) general_binary(.Generic, e1, e2) else result
  })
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
  length(x) > 0 && fetched(reduced("any", elementwise("isnan", x)))
}
