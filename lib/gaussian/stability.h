/* Stability selection (Meinshausen and Bühlmann 2010): the edges that the lasso finds in most
 * halves of the samples. */
#pragma once

#include "gaussian/edge-tests.h"

typedef struct {
    int subsamples;
    double threshold;
    int seed;
    double expected_false; /* their bound on the expected number of false edges */
    gboolean converged;
} NmcStability;

GArray *nmc_stability_select(NmcStability *self, const NmcSamples *samples,
                             const NmcLassoProblem *problem, NmcJob *job, GError **error);
