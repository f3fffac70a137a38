/* The transforms that correlate best can all be U-shaped in a module's hidden factor. Its score
 * then cannot tell the factor's two ends apart, and misses whatever rises with the factor. Such a
 * module's transforms are fitted again, to the samples' places along the curve of its members. */
#pragma once

#include "data/basis.h"
#include "modules/score.h"

/* A member's new transform, by cell. */
typedef double NmcCellValues[NMC_MAX_CELLS + 1];

/* One block, for g_free(). */
typedef struct {
    double *weights; /* of the members in the new score */
    NmcCellValues transforms[];
} NmcUnfolded;

NmcUnfolded *nmc_unfold_module(const NmcModule *module, const NmcBasis *basis, GError **error);
void nmc_unfold_evaluate(const NmcBasis *basis, gsize node, const double *values, double *column);
