// The operation table's special functions, distribution functions and random numbers.

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "device/warning_flags.hpp"
#include "lazy/operations.hpp"

namespace gpula {
namespace {

/// Helper files with all that they need, and the rough cost of their dearest function.
struct Library {
  HelperFiles files;
  int cost = 0;
};

Library library(std::string_view file, int cost, const std::vector<Library>& needs = {}) {
  Library whole{{}, cost};
  for (const Library& need : needs) {
    for (const std::string_view each : need.files) {
      if (std::find(whole.files.begin(), whole.files.end(), each) == whole.files.end()) {
        whole.files.push_back(each);
      }
    }
  }
  whole.files.push_back(file);
  return whole;
}

Formula formula_with(const Library& helpers, std::string source) {
  static auto& sources = *new std::deque<std::string>;
  Formula formula(sources.emplace_back(std::move(source)).c_str());
  formula.helper_files = helpers.files;
  formula.cost = helpers.cost;
  return formula;
}

// A function of reals that is NaN if an operand is, as the helpers assume.
Operation special(std::string_view name, int arity, const Library& helpers,
                  std::string_view value) {
  std::string source = "isnan(a)";
  for (int i = 1; i < arity; ++i) source += text(" || isnan(", static_cast<char>('a' + i), ')');
  append(source, " ? NAN : (", value, ")");
  return {name,
          arity,
          Typing::floating,
          NaRule::warn,
          nullptr,
          nullptr,
          formula_with(helpers, source),
          nullptr};
}

// One whose helper has its name and its operands.
Operation special(std::string_view name, int arity, const Library& helpers) {
  const std::string_view operands = std::string_view("a, b, c, d, e").substr(0, 3 * arity - 2);
  return special(name, arity, helpers, text(name, "_$(", operands, ')'));
}

// Its operand, with one of R's warnings if the condition holds.
Operation checked(std::string_view name, Warning warning, const char* condition) {
  Operation row{name, 1, Typing::floating, NaRule::own, nullptr, nullptr, "a", nullptr};
  row.warning = warning;
  row.warns_if = condition;
  return row;
}

Operation draw(std::string_view name, int parameters, const Library& helpers,
               const std::string& value) {
  const Formula formula = formula_with(helpers, value);
  return {name, 3 + parameters, Typing::draw, NaRule::own, nullptr, formula, formula, nullptr};
}

Operation with_na_warning(Operation row) {
  row.warning = Warning::na_drawn;
  row.warns_if = "isnan(#)";
  return row;
}

// A draw whose helper has its name, and takes a source and the parameters.
Operation sampled(std::string_view name, int parameters, const Library& helpers) {
  const std::string_view operands = std::string_view("d, e, f").substr(0, 3 * parameters - 2);
  return with_na_warning(
      draw(name, parameters, helpers, text(name, "_$(source_$(c + a, b), ", operands, ')')));
}

std::vector<Operation> special_rows() {
  const Library builtin{{}, 50};
  const Library tails = library("special/tails.cl", 50);
  const Library logistic = library("special/logistic.cl", 100, {tails});
  const Library elementary = library("special/elementary.cl", 100, {tails});
  const Library normal = library("special/normal.cl", 200);
  const Library normal_quantile = library("special/normal_quantile.cl", 100);
  const Library stirling = library("special/stirling.cl", 500);
  const Library densities = library("special/densities.cl", 1000, {stirling});
  const Library expansion =
      library("special/uniform_expansion.cl", 1000, {tails, normal, stirling});
  const Library gamma = library("special/incomplete_gamma.cl", 2000, {expansion});
  const Library beta = library("special/incomplete_beta.cl", 4000, {expansion});
  const Library f = library("special/f_distribution.cl", 4000, {gamma, beta});
  const Library newton = library("special/newton.cl", 100, {tails, normal_quantile});
  const Library gamma_quantile = library("special/gamma_quantile.cl", 10000, {gamma, newton});
  const Library beta_quantile = library("special/beta_quantile.cl", 30000, {beta, newton});
  const Library f_quantile =
      library("special/f_quantile.cl", 30000, {gamma_quantile, beta_quantile});
  const Library search = library("special/count_search.cl", 100, {tails, normal_quantile});
  const Library poisson_quantile = library("special/poisson_quantile.cl", 10000, {gamma, search});
  const Library binomial_quantile = library("special/binomial_quantile.cl", 20000, {beta, search});
  const Library combinatorics = library("special/combinatorics.cl", 1000, {stirling});
  const Library losses = library("special/losses.cl", 100);
  const Library real = library("lazy/math_real.cl", 300);
  const Library zeta = library("special/zeta.cl", 2000);
  const Library polygamma = library("special/zeta.cl", 2000, {real});
  const Library integrals = library("special/exponential_integrals.cl", 1000);
  const Library modified_bessel = library("special/modified_bessel.cl", 10000, {stirling});
  const Library bessel = library("special/bessel.cl", 50000, {stirling});
  const Library low_orders = library("special/low_order_bessel.cl", 500);
  const Library standard = library("random/standard.cl", 100);
  const Library integers = library("random/integers.cl", 100);
  const Library shuffle = library("random/integers.cl", 5000);
  const Library source = library("random/source.cl", 200);
  const Library gamma_draws = library("random/gamma.cl", 1000, {source, standard});
  const Library count_draws = library("random/counts.cl", 2000, {source, densities});

  return {
      // R's functions, with R's arguments. The last are the flags lower.tail and log.p, or log.
      special("dnorm", 4, normal),
      special("pnorm", 5, normal),
      special("qnorm", 5, normal_quantile),
      special("dlnorm", 4, normal),
      special("plnorm", 5, normal, "pnorm_$(a > 0 ? log(a) : -INFINITY, a > 0 ? b : 0, c, d, e)"),
      special("qlnorm", 5, normal_quantile, "exp(qnorm_$(a, b, c, d, e))"),
      special("dunif", 4, elementary),
      special("punif", 5, elementary),
      special("qunif", 5, elementary),
      special("dexp", 3, elementary),
      special("pexp", 4, elementary),
      special("qexp", 4, elementary),
      special("dlogis", 4, logistic),
      special("plogis", 5, logistic),
      special("qlogis", 5, logistic),
      special("dgamma", 4, densities, "density_$(log_dgamma_$(a, b, c), d)"),
      special("pgamma", 5, gamma),
      special("qgamma", 5, gamma_quantile),
      special("dchisq", 3, densities, "density_$(log_dchisq_$(a, b), c)"),
      special("pchisq", 4, gamma),
      special("qchisq", 4, gamma_quantile),
      special("dbeta", 4, densities, "density_$(log_dbeta_$(a, b, c), d)"),
      special("pbeta", 5, beta),
      special("qbeta", 5, beta_quantile),
      special("dt", 3, densities, "density_$(log_dt_$(a, b), c)"),
      special("pt", 4, beta),
      special("qt", 4, beta_quantile),
      special("df", 4, densities, "density_$(log_df_$(a, b, c), d)"),
      special("pf", 5, f),
      special("qf", 5, f_quantile),
      special("dbinom", 4, densities, "density_$(log_dbinom_$(a, b, c), d)"),
      special("pbinom", 5, beta),
      special("qbinom", 5, binomial_quantile),
      special("dpois", 3, densities, "density_$(log_dpois_$(a, b), c)"),
      special("ppois", 4, gamma),
      special("qpois", 4, poisson_quantile),
      special("choose", 2, combinatorics),
      special("lchoose", 2, combinatorics),
      special("lbeta", 2, stirling),
      special("r_beta", 2, stirling, "exp(lbeta_$(a, b))"),
      special("r_psigamma", 2, polygamma,
              "rint(b) < 0 || rint(b) > 100 || (a <= 0 && a == floor(a) && fmod(rint(b), ($)2) == "
              "0) ? NAN : rint(b) == 0 ? digamma_$(a) : polygamma_$(rint(b), a)"),
      special("r_besselI", 3, modified_bessel, "a < 0 ? NAN : bessel_i_$(b, a, c)"),
      special("r_besselK", 3, modified_bessel, "bessel_k_$(b, a, c)"),
      special("r_besselJ", 2, bessel, "a < 0 ? NAN : isinf(a) ? 0 : bessel_$(b, a, false)"),
      special("r_besselY", 2, bessel, "a == INFINITY ? 0 : bessel_$(b, a, true)"),
      checked("r_count", Warning::fractional_count, "fabs(a - rint(a)) > 1e-7f * fmax(fabs(a), 1)"),
      checked("r_rounded", Warning::rounded_count, "fabs(a - rint(a)) > 1e-7f"),

      // SciPy's, where they are not among those.
      special("erf", 1, builtin, "erf(a)"),
      special("erfc", 1, builtin, "erfc(a)"),
      special("erfcx", 1, normal),
      special("erfinv", 1, normal_quantile),
      special("erfcinv", 1, normal_quantile),
      special("ndtr", 1, normal),
      special("log_ndtr", 1, normal),
      special("ndtri", 1, normal_quantile, "normal_quantile_$(a, false)"),
      special("ndtri_exp", 1, normal_quantile, "normal_quantile_$(a, true)"),
      special("expit", 1, logistic),
      special("log_expit", 1, logistic),
      special("logit", 1, logistic),
      special("xlogy", 2, builtin, "a == 0 ? 0 : a * log(b)"),
      special("xlog1py", 2, builtin, "a == 0 ? 0 : a * log1p(b)"),
      special("entr", 1, builtin, "a > 0 ? -a * log(a) : a == 0 ? 0 : -INFINITY"),
      special("exprel", 1, builtin, "a == 0 ? 1 : a == INFINITY ? a : expm1(a) / a"),
      special("exp10", 1, builtin, "exp10(a)"),
      special("rel_entr", 2, losses),
      special("kl_div", 2, losses),
      special("huber", 2, losses),
      special("pseudo_huber", 2, losses),
      special("boxcox", 2, losses, "box_cox_$(log(a), b)"),
      special("boxcox1p", 2, losses, "box_cox_$(log1p(a), b)"),
      special("inv_boxcox", 2, losses, "exp(undone_box_cox_$(a, b))"),
      special("inv_boxcox1p", 2, losses, "expm1(undone_box_cox_$(a, b))"),
      special("factorial", 1, combinatorics),
      special("signed_gamma", 1, combinatorics),
      special("reciprocal_gamma", 1, combinatorics,
              "IS_POLE(a) ? (a == 0 ? a : 0) : 1 / signed_gamma_$(a)"),
      special("gammasgn", 1, combinatorics,
              "IS_POLE(a) ? (a == 0 ? copysign(($)1, a) : NAN) : GAMMA_SIGN(a)"),
      special("gammaln", 1, builtin,
              "isinf(a) ? a : a <= 0 && a == floor(a) ? INFINITY : lgamma(a)"),
      special("loggamma", 1, builtin, "a < 0 ? NAN : a == 0 ? INFINITY : lgamma(a)"),
      special("psi", 1, real, "a == 0 ? -1 / a : digamma_$(a)"),
      // The last operand of each is whether the tail is the lower one.
      special("gammainc", 3, gamma,
              "b < 0 || (a == b && (a == 0 || isinf(a))) ? NAN : pgamma_$(b, a, 1, c, 0)"),
      special("gammaincinv", 3, gamma_quantile,
              "a < 0 || ((a == 0 || isinf(a)) && b > 0 && b < 1) ? NAN : qgamma_$(b, a, 1, c, 0)"),
      special("betainc", 4, beta,
              "c < 0 || c > 1 || (a == b && (a == 0 || isinf(a))) ? NAN : pbeta_$(c, a, b, d, 0)"),
      special("betaincinv", 4, beta_quantile, "a == 0 || b == 0 ? NAN : qbeta_$(c, a, b, d, 0)"),
      special("fdtr", 4, f, "c < 0 ? NAN : pf_$(c, a, b, d, 0)"),
      special("pdtr", 3, gamma, "a < 0 ? NAN : ppois_$(floor(a), b, c, 0)"),
      special("bdtr", 4, beta,
              "(a < 0 && d) || floor(a) > b ? NAN : pbinom_$(floor(a), trunc(b), c, d, 0)"),
      special("stdtrit", 2, beta_quantile, "a <= 0 ? NAN : qt_$(b, a, 1, 0)"),
      special("chdtri", 2, gamma_quantile, "a < 0 ? NAN : qchisq_$(b, a, 0, 0)"),
      special("beta", 2, combinatorics),
      special("betaln", 2, combinatorics, "signed_beta_$(a, b).log_size"),
      special("binom", 2, combinatorics,
              "a < 0 && a == floor(a) ? NAN : binomial_coefficient_$(a, b)"),
      special("poch", 2, combinatorics),
      special("riemann_zeta", 1, zeta),
      special("hurwitz_zeta", 2, zeta),
      special("polygamma", 2, zeta, "a < 1 || a != floor(a) ? NAN : polygamma_$(a, b)"),
      special("expi", 1, integrals),
      special("exp1", 1, integrals, "a < 0 ? NAN : -expi_$(-a)"),
      special("j0", 1, low_orders, "low_order_j_$(0, a)"),
      special("y0", 1, low_orders, "low_order_y_$(0, a)"),
      special("j1", 1, low_orders, "low_order_j_$(1, a)"),
      special("y1", 1, low_orders, "low_order_y_$(1, a)"),
      special("i0", 1, low_orders, "low_order_i_$(0, a, false)"),
      special("i0e", 1, low_orders, "low_order_i_$(0, a, true)"),
      special("i1", 1, low_orders, "low_order_i_$(1, a, false)"),
      special("i1e", 1, low_orders, "low_order_i_$(1, a, true)"),
      special("k0", 1, low_orders, "low_order_k_$(0, a, false)"),
      special("k0e", 1, low_orders, "low_order_k_$(0, a, true)"),
      special("k1", 1, low_orders, "low_order_k_$(1, a, false)"),
      special("k1e", 1, low_orders, "low_order_k_$(1, a, true)"),
      // Of an order and an argument. The flag scales I and K, and chooses Y over J.
      special("bessel_i", 3, modified_bessel),
      special("bessel_k", 3, modified_bessel),
      special("bessel", 3, bessel),

      // These three check no parameter.
      draw("uniform", 2, standard, "DRAW_AT(uniform_$, a, b, c, d, e)"),
      draw("normal", 2, standard, "DRAW_AT(normal_$, a, b, c, d, e)"),
      draw("exponential", 2, standard, "DRAW_AT(exponential_$, a, b, c, d, e)"),
      draw("open_uniform", 0, source, "only_uniform_$(source_$(c + a, b))"),
      // From d, and below d + e.
      draw("integers", 2, integers, "d + integer_below(e, c + a, b)"),
      // Distinct numbers below d, of which there may be d / 4.
      draw("distinct", 1, shuffle, "shuffled(a, d, c, b)"),
      with_na_warning(draw("rnorm", 2, standard,
                           "e >= 0 && isfinite(e) ? DRAW_AT(normal_$, a, b, c, d, e) : NAN")),
      with_na_warning(draw("rlnorm", 2, standard,
                           "e >= 0 && isfinite(e) ? exp(DRAW_AT(normal_$, a, b, c, d, e)) : NAN")),
      sampled("runif", 2, source),
      sampled("rexp", 1, source),
      sampled("rlogis", 2, source),
      sampled("rvonmises", 1, source),
      sampled("rzipf", 1, source),
      sampled("rgamma", 2, gamma_draws),
      sampled("rlog_gamma", 1, gamma_draws),
      sampled("rchisq", 1, gamma_draws),
      sampled("rt", 1, gamma_draws),
      sampled("rf", 2, gamma_draws),
      sampled("rbeta", 2, gamma_draws),
      sampled("rpois", 1, count_draws),
      sampled("rbinom", 2, count_draws),
      sampled("rhyper", 3, count_draws),
  };
}

}  // namespace

const std::vector<Operation>& special_table() {
  static const std::vector<Operation> table = special_rows();
  return table;
}

}  // namespace gpula
