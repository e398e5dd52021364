// The generalised symmetric eigenproblem, reduced by B's Cholesky factor (LAPACK's sygv and hegv).

#include "array/build_ahead.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "factor/hermitian.hpp"
#include "factor/stacks.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/linalg.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

const char* pencil_name() { return in_host_language("gpuGeigen", "eigh"); }

Array lower_factor_of(const Array& b, Triangle triangle) {
  try {
    return triangle == Triangle::lower ? cholesky(b) : conjugate_transpose(cholesky(b, triangle));
  } catch (const LinAlgError& error) {
    throw LinAlgError(text(pencil_name(), ": 'b' must be positive definite. ", error.what()));
  }
}

// With B = L L', the ordinary problem C y = lambda y that has the same eigenvalues.
struct StandardForm {
  Array l;
  Array c;
  Shape leading;
};

StandardForm standard_form(const Array& a, const Array& b, Triangle triangle, Pencil pencil) {
  require_square(pencil_name(), a);
  require_square(pencil_name(), b);
  const System system = System::of(pencil_name(), a, b);
  const Array whole = hermitian_from(system.a, triangle);
  require_finite(text(pencil_name(), ": 'a'"), whole);
  const Array l = lower_factor_of(system.b, triangle);
  if (pencil != Pencil::a_x_is_lambda_b_x) {
    return {l, matmul(conjugate_transpose(l), matmul(whole, l)), system.leading};
  }
  const Array half = solve_triangular(l, whole, Triangle::lower);
  return {l, solve_triangular(l, conjugate_transpose(half), Triangle::lower), system.leading};
}

}  // namespace

Eigensystem generalised_eigensystem(const Array& a, const Array& b, Triangle triangle,
                                    Pencil pencil) {
  const BuildAhead ahead("generalised eigh", {&a, &b}, [&](auto& like) {
    generalised_eigensystem(like[0], like[1], triangle, pencil);
  });
  const StandardForm form = standard_form(a, b, triangle, pencil);
  const Eigensystem found = symmetric_eigensystem(form.c);
  const Array vectors =
      pencil == Pencil::b_a_x_is_lambda_x
          ? matmul(form.l, found.vectors)
          : solve_triangular(conjugate_transpose(form.l), found.vectors, Triangle::upper);
  return {from_stack(found.values, form.leading), from_stack(vectors, form.leading)};
}

Array generalised_eigenvalues(const Array& a, const Array& b, Triangle triangle, Pencil pencil) {
  const StandardForm form = standard_form(a, b, triangle, pencil);
  return from_stack(symmetric_eigenvalues(form.c), form.leading);
}

}  // namespace gpula
