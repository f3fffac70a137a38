/* Builds a Q-matrix. */
#pragma once

#include "correlation/pair/edges.h"
#include "correlation/pair/pair.h"
#include "data/qmatrix.h"

NmcQMatrix *nmc_blocks_build(NmcBasis *basis, const GArray *links, gboolean store, NmcJob *job,
                             GError **error);
NmcQMatrix *nmc_blocks_regularise(NmcQMatrix *q, double lambda, NmcJob *job, GError **error);
gboolean nmc_blocks_fit(const NmcQMatrix *q);
NmcQMatrix *nmc_blocks_store(NmcQMatrix *q, NmcJob *job, GError **error);
void nmc_blocks_compute(const NmcQMatrix *q, NmcPairWork *work, NmcEdge ends, double *block,
                        double *transposed);
double nmc_blocks_correlate(const NmcQMatrix *q, gsize edge, const double *coefficients);
