#pragma once

#include <functional>

#include "ozaki/survey.hpp"
#include "ozaki/units.hpp"

namespace gpula::ozaki {

/// What the planes hold.
struct Planes {
  enum Kind : std::uint8_t { magnitudes, small_integers, residues } kind;
  int count = 1;
};

/// The whole of C, as one block.
Target target_of(const Job& job);

/// Multiplies a product's planes block by block, in a workspace of bounded size. Sums are exact, so
/// the blocks change no bit of the result.
class Blocks {
 public:
  /// Takes all the memory that `run` needs.
  Blocks(const Unit& unit, const Job& job, const Operands& operands, Planes planes);

  const Array& moduli() const { return moduli_; }
  std::int64_t count() const {
    return ceil_div(whole_.m, size_.m) * ceil_div(whole_.n, size_.n) *
           ceil_div(whole_.slices, size_.slices);
  }
  /// Calls `consume` with each block's finished sums.
  void run(const std::function<void(const Target&, const Array& sums)>& consume) const;

 private:
  struct Size {
    /// Panels, and slices of depth.
    std::int64_t m, n, slices;
    std::int64_t parts = 1;
  };

  Size fitting_size() const;
  /// Of A's planes, B's and the sums.
  std::array<std::int64_t, 3> bytes_for(const Size& size) const;
  void pack(const Side& side, const Array& planes, std::int64_t first_panel, int panels,
            std::int64_t first_slice, int slices) const;

  const Unit& unit_;
  const Job& job_;
  const Operands& operands_;
  Planes planes_;
  Size whole_;
  Size size_;
  Array moduli_;
  std::vector<Array> workspace_;
};

}  // namespace gpula::ozaki
