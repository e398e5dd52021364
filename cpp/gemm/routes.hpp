#pragma once

#include "device/kernel.hpp"
#include "gemm/gemm.hpp"

/// What `gemm` and its routes to the kernels share.
namespace gpula {

// The kernels' structs have common names.
namespace gemm_arguments {
#include "gemm/product.shared.cl"
}

/// What one more launch adds to a GPU's time.
inline constexpr double kLaunchCycles = 4500;

inline double multiply_adds(const Gemm& product) {
  return static_cast<double>(product.c.size()) * static_cast<double>(product.k());
}

/// `count` of the terms of each sum, from `first` on. Later ones add to C.
Gemm depth_range(const Gemm& product, std::int64_t first, std::int64_t count);
/// The same product with its weighted operands stored.
Gemm without_weights(Gemm product);

/// `depth_axis` is 2 for A and 1 for B.
gemm_arguments::Strided strided(const Array& operand, int depth_axis);
/// A program with T, REAL, COMPLEX and FLOATING defined.
Program typed_program(std::string_view file, DType dtype);
/// Adds a number of the real form of `dtype`.
void add_factor(Arguments& arguments, double factor, DType dtype);
void launch_direct(const Gemm& product, std::int64_t parts);

/// Whether a float product gains by the family `split` or `wgmma`.
bool suits_split_floats(const Gemm& product, KernelFamily family, bool is_forced);
/// Data that cannot be split goes to the family `plain`. False if a kernel cannot be trusted.
bool run_split_floats(const Gemm& product, KernelFamily family, KernelFamily plain);
/// The operands as kernels/gemm/wgmma.cl reads them. Sets `flag` to 1 if they cannot be split.
Gemm packed_for_wgmma(const Gemm& product, const Array& flag);

/// A complex product, as real ones.
void run_as_real(const Gemm& product);

/// Does for a finished product what `Gemm::keeps_na` asks.
void restore_na(const Gemm& product);

}  // namespace gpula
