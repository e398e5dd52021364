#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// The matrix product, with NumPy's rules for shapes: a vector's axis is dropped from the result,
/// and leading axes are a broadcast stack. Any strides and types will do. With `Dialect::r` the
/// result is floating and column-major, and NA stays apart from NaN.
Array matmul(const Array& a, const Array& b, Dialect dialect = Dialect::numpy);

/// `t(a) %*% b` and `a %*% t(b)` for matrices. Here and in `matmul`, a matrix times its own
/// transpose computes one triangle and is exactly symmetric.
Array crossprod(const Array& a, const Array& b, Dialect dialect = Dialect::numpy);
Array tcrossprod(const Array& a, const Array& b, Dialect dialect = Dialect::numpy);

/// Every element of `a` times every element of `b`, in the two shapes joined.
Array outer(const Array& a, const Array& b, Dialect dialect = Dialect::numpy);

/// The tier that serves products of `dtype`: "tensor", "portable" or "viennacl".
std::string product_tier(const Device& device, DType dtype);

struct TuningResult {
  DType dtype;
  std::string kernel;
  int candidates_tried;
  double gflops_before;
  double gflops_after;
};

/// Searches for about `seconds` for the fastest correct product kernels, reporting progress, and
/// stores the winners for this device and driver.
std::vector<TuningResult> tune(const Device& device, double seconds = 60);

}  // namespace gpula
