/* Soft thresholding to a bound on the ratio of the L1 norm to the L2 norm. */
#pragma once

#include <glib.h>

double nmc_threshold(const double *values, const double *scales, gsize count, double bound,
                     double guess, double *out);
double nmc_threshold_normalise(double *weights, gsize count, double bound);
