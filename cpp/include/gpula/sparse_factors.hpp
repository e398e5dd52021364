#pragma once

#include "gpula/solvers.hpp"
#include "gpula/sparse.hpp"

/// Direct solution of sparse systems. The host lends the factorisation, and the device solves.
namespace gpula {

/// A's rows and columns, in these orders, are L U.
struct LentFactors {
  SparseMatrix lower;
  /// Absent for Cholesky's factor, where it is L'.
  std::optional<SparseMatrix> upper;
  Array rows;
  Array columns;
};

enum class FactorForm : std::uint8_t { lu, cholesky };

struct LentSparseSolver {
  /// Whether the library that `factor` calls is installed.
  std::function<bool()> is_present;
  /// Gives none for a zero pivot, or for Cholesky's form one that is not positive. The matrix is
  /// square, floating and finite, and the results have its type and device.
  std::function<std::optional<LentFactors>(const SparseMatrix&, FactorForm)> factor;
  /// If not, a complex system is solved as a real one of twice the size.
  bool takes_complex = true;
};

/// Call before any factorisation.
void lend_sparse_solver(const LentSparseSolver& solver);

struct Factored;

/// Factors that serve many solves. They never change, and copies share them.
class SparseFactors {
 public:
  /// A `LinAlgError` in the name of `operation` if there are none.
  SparseFactors(std::string operation, const SparseMatrix& a, FactorForm form);

  /// For a vector or a matrix. Each solution is refined, and judged by its backward error.
  Array solve(const Array& b, Transposition transposition = Transposition::none) const;
  /// Those of the matrix as it was given. LU's L has ones on its diagonal.
  LentFactors parts() const;
  Determinant determinant() const;

 private:
  std::string operation_;
  std::shared_ptr<const Factored> factored_;
};

/// For a vector or a matrix `b`, by a method that suits `a`. The solution has a componentwise
/// backward error near rounding's, or else this throws a `LinAlgError`.
Array solve(const SparseMatrix& a, const Array& b);
/// Reads one triangle of `a`.
Array solve_triangular(const SparseMatrix& a, const Array& b, Triangle triangle,
                       bool unit_diagonal = false);
/// Missing values propagate.
Determinant determinant(const SparseMatrix& a);

}  // namespace gpula
