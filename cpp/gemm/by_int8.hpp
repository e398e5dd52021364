#pragma once

#include <optional>

#include "gemm/gemm.hpp"

/// Where products are handed to the int8 units of ozaki/.
namespace gpula {

/// Whether the ozaki tier would update a stack that is being factored, by shape and device alone.
bool serves_updates(const Array& stack);
/// Whether it serves a large square product of the type, and passes its self-checks.
bool serves_large_products(const Device& device, DType dtype);

/// Whether the ozaki tier serves a product, by its shape and the device alone.
bool suits_int8(const Gemm& product);
/// The same for the real products that a complex one can become.
bool suits_int8_as_real(const Gemm& product);
/// Computes such a product, which has no weights, natively where the guard says so.
void gemm_by_int8(const Gemm& product);

/// A B for integers, or for floating numbers that turn out to be small integers, if few int8
/// products give it sooner than a native kernel. No floating operand then has NA or NaN. Both have
/// one type, and leading axes that broadcast to `stack`.
std::optional<Array> exact_product(const Array& a, const Array& b, const Shape& stack,
                                   bool symmetric, Dialect dialect);

}  // namespace gpula
