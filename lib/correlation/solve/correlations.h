#pragma once

#include "correlation/pair/edges.h"
#include "data/qmatrix.h"

GArray *nmc_correlations_list(const NmcQMatrix *q, const double *coefficients, gsize most,
                              NmcJob *job, GError **error);
double *nmc_correlations_of_edges(const NmcQMatrix *q, const double *coefficients, NmcJob *job,
                                  GError **error);
