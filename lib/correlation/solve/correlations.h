#pragma once

#include "correlation/pair/edges.h"
#include "data/qmatrix.h"

GArray *nmc_correlations_list(const NmcQMatrix *q, const double *coefficients, gsize most,
                              NmcJob *job, GError **error);
