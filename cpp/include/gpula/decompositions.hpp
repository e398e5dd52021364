#pragma once

#include "gpula/solvers.hpp"

/// Orthogonal decompositions, under the rules that gpula/solvers.hpp states.
namespace gpula {

/// A = Q R for A of m rows and n columns, of which the smaller number is k.
struct Qr {
  /// m x k. Q is the product of the reflections I - 2 v v' / v'v in its columns. Each starts with a
  /// 1 on the diagonal, or is zero and reflects nothing. A complex one starts with a number h of
  /// modulus 1, and its 2 is 2 Re(h) / h.
  Array reflectors;
  /// k x n.
  Array r;
};
/// The signs are LAPACK's.
Qr qr(const Array& a, NonFinite non_finite = NonFinite::refuse);
/// R alone.
Array triangular_factor(const Array& a, NonFinite non_finite = NonFinite::refuse);
/// Q B, or Q' B.
Array apply_q(const Array& reflectors, const Array& b, bool transposed);
/// The first `columns` of Q.
Array form_q(const Array& reflectors, std::int64_t columns);

struct ExplicitQr {
  Array q;
  Array r;
};
/// With `complete`, Q is square.
ExplicitQr explicit_qr(const Array& a, bool complete);

/// R's `qr()` of one matrix, in LINPACK's compact form.
struct CompactQr {
  Array qr;
  Array qraux;
  /// Columns count from 0. Those that earlier ones explain, up to `tolerance`, are last.
  std::vector<std::int64_t> pivot;
  std::int64_t rank;
};
CompactQr compact_qr(const Array& a, double tolerance);
/// The first `count` reflectors of that form.
Array compact_reflectors(const Array& qr, const Array& qraux, std::int64_t count);

struct Eigensystem {
  /// Ascending.
  Array values;
  Array vectors;
};
/// Of the symmetric matrix that one triangle stands for.
Eigensystem symmetric_eigensystem(const Array& a, Triangle triangle = Triangle::lower);
Array symmetric_eigenvalues(const Array& a, Triangle triangle = Triangle::lower);

/// The problems that LAPACK's sygv numbers from 1 to 3.
enum class Pencil : std::uint8_t { a_x_is_lambda_b_x = 1, a_b_x_is_lambda_x, b_a_x_is_lambda_x };
/// For a positive definite B. The vectors have X' B X = I, or for the last problem X' B^-1 X = I.
Eigensystem generalised_eigensystem(const Array& a, const Array& b, Triangle triangle,
                                    Pencil pencil = Pencil::a_x_is_lambda_b_x);
Array generalised_eigenvalues(const Array& a, const Array& b, Triangle triangle,
                              Pencil pencil = Pencil::a_x_is_lambda_b_x);

/// A = U diag(values) V', with the values descending.
struct Svd {
  Array u;
  Array values;
  Array v;
};
/// With `complete`, U and V are square.
Svd svd(const Array& a, bool complete = false);
Array singular_values(const Array& a);

/// The leading `rank` terms of one matrix, approximately, by Halko, Martinsson and Tropp's
/// randomised method: `oversamples` further directions are refined `iterations` times.
Svd truncated_svd(const Array& a, std::int64_t rank, std::int64_t oversamples, int iterations,
                  std::uint64_t seed);

}  // namespace gpula
