/* Between a variable's coefficients and its samples, where a missing cell is 0. */
#pragma once

#include "data/qmatrix.h"

void nmc_samples_add(const NmcQMatrix *q, gsize node, const double *coefficients, double *samples);
void nmc_samples_project(const NmcQMatrix *q, gsize node, const double *samples,
                         double *coefficients);
