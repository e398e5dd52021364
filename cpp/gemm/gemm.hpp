#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpula/array.hpp"

namespace gpula {

/// What is done to an operand's elements as they are read.
struct GemmReading {
  bool is_conjugated = false;
  /// They are multiplied by the product's weights, and rounded as if they had been stored.
  bool is_weighted = false;
};

/// C = alpha A B + beta C for stacks of matrices: each array has the axes (stack, row, column).
/// All have one type, which is floating, uint32 or uint64, and no extent is zero.
struct Gemm {
  Array a;
  Array b;
  /// Its columns are contiguous, and it shares no element with `a` or `b`.
  Array c;
  double alpha = 1;
  double beta = 0;
  /// B is the transpose of A, and C is symmetric, or Hermitian if just one of them is conjugated:
  /// one triangle is computed and mirrored.
  bool symmetric = false;
  /// If false, the upper triangle of a symmetric C may be left as it is.
  bool mirrored = true;
  /// Keeps it from the ozaki tier, whose guard has refused it.
  bool is_native = false;
  /// An NA in a row of A or a column of B gives NA and not NaN. For one matrix and beta = 0.
  bool keeps_na = false;
  GemmReading reads_a{};
  GemmReading reads_b{};
  /// For real types, with the axes (stack, depth), and contiguous along the depth.
  std::optional<Array> weights{};

  std::int64_t m() const { return c.extent(1); }
  std::int64_t n() const { return c.extent(2); }
  std::int64_t k() const { return a.extent(2); }
};

/// Runs on the best tier that passes its self-check. How the operands are laid out and read changes
/// no bit of the result.
void gemm(Gemm product);
/// As `product_tier`, for the products that the ozaki tier leaves.
std::string native_tier(const Device& device, DType dtype);

/// An operand of `multiply_add`, which is read conjugated or not.
struct GemmOperand {
  Array matrices;
  bool is_conjugated;

  GemmOperand(Array matrices, bool is_conjugated = false)
      : matrices(std::move(matrices)), is_conjugated(is_conjugated) {}
};
GemmOperand adjoint(const Array& matrices);

/// `gemm` for a C with contiguous rows or columns, which may be empty. A Hermitian
/// update of rank k, with B the adjoint of A, may be declared `symmetric`.
void multiply_add(const Array& c, const GemmOperand& a, const GemmOperand& b, double alpha,
                  double beta, bool symmetric = false);
/// Subtracts A A' from the lower triangle of a C with contiguous columns (BLAS's herk). The upper
/// triangle may change too.
void subtract_gram(const Array& c, const Array& a);

enum class KernelFamily : std::uint8_t {
  /// Tensor cores, with sums in doubles.
  tensor,
  gpu,
  cpu,
  /// Floats as three tf32 products, by `mma.sync` or by Hopper's `wgmma`.
  split,
  wgmma,
  /// No tiles: a work-item to an element.
  direct
};

inline bool is_portable(KernelFamily family) {
  return family != KernelFamily::tensor && family != KernelFamily::split &&
         family != KernelFamily::wgmma;
}

/// The compile-time shape of a tuned kernel: see kernels/gemm/.
struct Tiling {
  KernelFamily family;
  int tile_m;
  int tile_n;
  int piece_m;
  int piece_n;
  int depth;
  int stages = 2;
  /// Its speed on a large product, beside the best of its family.
  double efficiency = 1;

  int threads() const;
  std::int64_t local_bytes(DType dtype) const;
  /// Such as "gpu 128 128 8 8 16 2".
  std::string name() const;
  static std::optional<Tiling> named(const std::string& name);
};

/// What `GPULA_GEMM` says, or nothing.
std::string forced_tier(const Device& device);
/// The families that may serve a type on a device, best first, as the forced tier allows.
std::vector<KernelFamily> kernel_families(const Device& device, DType dtype,
                                          const std::string& forced);
/// Those to choose from by shape. The first, which `tune` may have replaced, is for large products.
std::vector<Tiling> tilings(const Device& device, KernelFamily family, DType dtype);
/// Those that `tune` tries.
std::vector<Tiling> candidate_tilings(const Device& device, KernelFamily family, DType dtype);
/// Makes `tiling` the first, in this process and later ones.
void store_tiling(const Device& device, DType dtype, const Tiling& tiling);
/// Elements in one of a CPU's vector registers.
int cpu_vector_width(const Device& device, DType dtype);

struct GemmPlan {
  Tiling tiling;
  /// The depth is cut into this many parts, which are summed in a fixed order.
  std::int64_t parts = 1;
  /// An estimate of its time.
  double cycles = 0;
};

/// A multiple of 32, which keeps every part aligned.
inline std::int64_t part_depth(std::int64_t depth, std::int64_t parts) {
  return (depth + 32 * parts - 1) / (32 * parts) * 32;
}

/// The tiling and parts that should take the least time. They depend on the shape alone.
GemmPlan plan_gemm(const Gemm& product, const std::vector<Tiling>& choices);
/// The plan for a product that is too small or narrow for the tiles of `rival`.
std::optional<GemmPlan> direct_plan(const Gemm& product, KernelFamily rival);
/// The family's best plan whose kernel passes its self-check. A failure warns once.
std::optional<GemmPlan> trusted_plan(const Gemm& product, KernelFamily family);
/// The most depth for one work-group, which a card with slow doubles gets through in about 0.1 s.
inline std::int64_t most_depth(KernelFamily family) {
  return is_portable(family) ? 1 << 14 : 1 << 18;
}

/// Runs a kernel only if the int in `flag` equals `value`, with no wait on the host. The value 0 is
/// the likely one, and a kernel behind any other is never cut.
struct Gate {
  Array flag;
  int value;
};

/// How a kernel reads A and B, which is compiled in.
struct GemmLayout {
  bool a_k_major;
  bool b_k_major;
  /// Whether both can be read 16 bytes at a time.
  bool aligned;
  bool a_weighted;
  bool b_weighted;

  GemmLayout(const Gemm& product, KernelFamily family);
};

/// Launches one kernel, unchecked. A and B each have a stride of 1 along rows or columns, and C has
/// a matrix for each part of each product.
void launch_gemm(const Gemm& product, const GemmPlan& plan, const std::optional<Gate>& gate = {});

/// A kernel that serves in place of the planned one if the int in `flag` is 1.
struct Standby {
  Array flag;
  Tiling tiling;
};
/// The whole product, with its parts summed.
void run_plan(const Gemm& product, const GemmPlan& plan,
              const std::optional<Standby>& standby = {});

/// Why the kernel for this tiling and layout cannot be trusted, or nothing if it builds and gets a
/// small, awkward product right. Each is tried once.
std::optional<std::string> self_check(const Gemm& product, const Tiling& tiling);

}  // namespace gpula
