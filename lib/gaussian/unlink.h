/* Undoes the links through which jointly Gaussian variables are seen. */
#pragma once

#include "correlation/solve/solver.h"

/* One variable's transform. */
typedef struct {
    double values[NMC_MAX_CELLS + 1]; /* at each cell */
    gboolean monotone;
} NmcUnlinked;

gboolean nmc_unlink(NmcBasis *basis, int seed, NmcUnlinked *transforms, NmcJob *job,
                    GError **error);
