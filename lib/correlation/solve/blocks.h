#pragma once

#include "correlation/pair/edges.h"
#include "data/qmatrix.h"

gboolean nmc_blocks_fit(const NmcBasis *basis, const GArray *links);
NmcQMatrix *nmc_blocks_build(NmcBasis *basis, const GArray *links, gboolean store, NmcJob *job,
                             GError **error);
double nmc_blocks_correlate(const NmcQMatrix *q, gsize edge, const double *coefficients);
