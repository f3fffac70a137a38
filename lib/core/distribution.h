/* Tail probabilities, exact to about twelve digits far into the tails. */
#pragma once

#include <glib.h>

#include "api.h"

NMC_API double nmc_log_gamma(double x);
NMC_API double nmc_normal_tail(double z);
NMC_API double nmc_normal_quantile(double p);
NMC_API double nmc_chi_square_tail(double x, double degrees);
NMC_API double nmc_beta_cdf(double x, double a, double b);
NMC_API double nmc_correlation_p(double r, double degrees);
NMC_API void nmc_benjamini_hochberg(const double *p, gsize count, double n_tests, double *q);
